// Which samples each training step takes. Saved loader states rely on these
// orders, so no result here may change.

#ifndef HEADRACE_DATASETS_LOADER_ORDER_H_
#define HEADRACE_DATASETS_LOADER_ORDER_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/core/permutation.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/loader/options.h"

namespace headrace::internal {

// A place in the run: all that a loader has to remember.
struct Cursor {
  int64_t epoch = 0;
  int64_t position = 0;

  bool operator==(const Cursor&) const = default;
};

struct Draw {
  int64_t index = 0;
  int64_t occurrence = 0;
};

// Every epoch's order, as a function of the position. Immutable.
class Order {
 public:
  static absl::StatusOr<Order> Create(const Dataset& dataset,
                                      const LoaderOptions& options);

  // Positions in an epoch.
  int64_t length() const { return length_; }

  // "sequential", "shuffled" or "weighted", and a digest of any weights.
  std::string_view name() const;
  uint64_t weights_digest() const { return weights_digest_; }

  class Epoch {
   public:
    // A position beyond the length is padding, and wraps around.
    Draw operator[](int64_t position) const;

    // Like operator[] for each position from `first` on, but faster.
    void Fill(int64_t first, absl::Span<Draw> draws) const;

    // The samples to try in place of a bad one, in order.
    Permutation Substitutes(int64_t position) const;

   private:
    friend class Order;
    Epoch(const Order& order, int64_t epoch);

    const Order& order_;
    RandomStream key_;
    std::optional<Permutation> shuffle_;
  };
  Epoch OfEpoch(int64_t epoch) const { return {*this, epoch}; }

 private:
  Order() = default;

  uint64_t seed_ = 0;
  int64_t samples_ = 0;
  int64_t length_ = 0;
  bool shuffled_ = false;
  // Cumulative weights. Empty unless samples are drawn with replacement.
  std::vector<double> running_weights_;
  uint64_t weights_digest_ = 0;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_LOADER_ORDER_H_
