#include "headrace/datasets/loader/order.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "headrace/core/digest.h"
#include "headrace/datasets/labels.h"

namespace headrace::internal {
namespace {

// Keys that give each kind of draw a random stream of its own.
constexpr uint64_t kOrderDraws = 0x6f726472;
enum : uint64_t { kShuffle, kWeighted, kSubstitute };

absl::StatusOr<std::vector<double>> BalancedWeights(const Dataset& dataset) {
  ABSL_ASSIGN_OR_RETURN(const Tensor all,
                        ReadClassLabels(dataset, "balance_classes"));
  const absl::Span<const int64_t> labels = all.values<int64_t>();
  std::map<int64_t, int64_t> counts;
  for (const int64_t label : labels) ++counts[label];
  std::vector<double> weights(dataset.size());
  for (int64_t index = 0; index < dataset.size(); ++index) {
    const int64_t label = labels[index];
    const bool is_unlabelled = label < 0 && !dataset.info().classes.empty();
    weights[index] = is_unlabelled ? 0 : 1 / static_cast<double>(counts[label]);
  }
  return weights;
}

}  // namespace

absl::StatusOr<Order> Order::Create(const Dataset& dataset,
                                    const LoaderOptions& options) {
  Order order;
  order.seed_ = options.seed;
  order.samples_ = order.length_ = dataset.size();
  if (!options.weights && !options.balance_classes) {
    if (options.num_samples)
      return InvalidArgument("num_samples needs weights or balance_classes");
    order.shuffled_ = options.shuffle;
    return order;
  }

  std::vector<double>& weights = order.running_weights_;
  if (options.weights && options.balance_classes)
    return InvalidArgument("give weights or balance_classes, not both");
  if (options.weights) {
    weights = *options.weights;
  } else {
    ABSL_ASSIGN_OR_RETURN(weights, BalancedWeights(dataset));
  }
  if (std::ssize(weights) != dataset.size()) {
    return InvalidArgument("weights has ", weights.size(), " values for ",
                           dataset.size(), " samples");
  }
  order.weights_digest_ =
      Digest().Add(weights.data(), weights.size() * sizeof(double)).value();
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  if (weights.empty() || !std::isnormal(weights.back()))
    return InvalidArgument("weights must have a positive, finite sum");
  order.length_ = options.num_samples.value_or(dataset.size());
  return order;
}

std::string_view Order::name() const {
  return !running_weights_.empty() ? "weighted"
         : shuffled_               ? "shuffled"
                                   : "sequential";
}

Order::Epoch::Epoch(const Order& order, int64_t epoch)
    : order_(order),
      key_(RandomStream(order.seed_)
               .Fork({kOrderDraws, static_cast<uint64_t>(epoch)})) {
  if (order.shuffled_) shuffle_.emplace(order.samples_, key_.Fork({kShuffle}));
}

Draw Order::Epoch::operator[](int64_t position) const {
  if (position >= order_.length_) position %= order_.length_;
  const std::vector<double>& running = order_.running_weights_;
  if (running.empty()) return {shuffle_ ? (*shuffle_)[position] : position, 0};
  // The point is below the total, so it never lands on a weight of zero.
  const double point =
      key_.Fork({kWeighted, static_cast<uint64_t>(position)}).Uniform() *
      running.back();
  return {std::upper_bound(running.begin(), running.end() - 1, point) -
              running.begin(),
          position + 1};
}

void Order::Epoch::Fill(int64_t first, absl::Span<Draw> draws) const {
  constexpr int64_t kPiece = 16;
  const int64_t count = std::ssize(draws);
  int64_t done = 0;
  for (; shuffle_ && done + kPiece <= std::min(count, order_.length_ - first);
       done += kPiece) {
    int64_t indices[kPiece];
    shuffle_->Fill(first + done, indices);
    for (int64_t i = 0; i < kPiece; ++i) draws[done + i] = {indices[i], 0};
  }
  for (; done < count; ++done) draws[done] = (*this)[first + done];
}

Permutation Order::Epoch::Substitutes(int64_t position) const {
  return {order_.samples_,
          key_.Fork({kSubstitute, static_cast<uint64_t>(position)})};
}

}  // namespace headrace::internal
