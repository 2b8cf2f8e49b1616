#ifndef HEADRACE_DATASETS_LOADER_LOADER_H_
#define HEADRACE_DATASETS_LOADER_LOADER_H_

#include <chrono>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/core/status.h"
#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/loader/options.h"
#include "headrace/datasets/loader/stats.h"

namespace headrace {

// Streams a dataset as batches, prepared ahead of time on oneTBB. The batches
// depend on the data, the options and the epoch, and never on threads or the
// CPU.
//
//   ABSL_ASSIGN_OR_RETURN(Loader loader,
//                         Loader::Create(dataset, {.batch_size = 256}));
//   // One epoch.
//   for (const absl::StatusOr<Batch>& batch : loader) { ... }
//
// Use a loader from one thread at a time. Its threads start with the first
// pass, and destroying it in mid-epoch stops them. In a forked child, a loader
// that had started before the fork returns an error; a new loader works.
class Loader {
 public:
  static absl::StatusOr<Loader> Create(DatasetPtr dataset,
                                       LoaderOptions options = {});

  Loader(Loader&&) noexcept;
  Loader& operator=(Loader&&) noexcept;
  ~Loader();

  // With `rank`, `world_size`, `threads` and `read_threads` as resolved.
  const LoaderOptions& options() const;

  // Batches in a whole epoch: the same on every rank.
  int64_t size() const;

  // Begins a pass. Each pass is the next epoch, even if the previous one was
  // left unfinished, unless SetEpoch or LoadState has said otherwise.
  absl::Status StartPass();

  // The pass's next batch, or nullopt at its end. Begins the first pass if need
  // be. The loader stays usable after an error, and errors come in sample
  // order. Under OnError::kRaise each bad sample is one error, and then its
  // batch comes without it. Any other error takes the place of its batch. Too
  // many bad samples end the pass.
  absl::StatusOr<std::optional<Batch>> Next();

  // Waits until Next() would not block. Returns false if `timeout` passes
  // first.
  bool WaitFor(std::chrono::nanoseconds timeout);

  // The epoch of the pass under way, and otherwise of the next pass.
  int64_t epoch() const;

  // The next pass is `epoch`, from its start. A pass that has handed out a
  // batch goes on unchanged; one that has not yet counts as the next. Naming
  // the epoch that LoadState has just restored keeps the restored position.
  absl::Status SetEpoch(int64_t epoch);

  // Says that no more will be taken from the pass under way, so that SetEpoch
  // moves epoch() and the state at once. Leaving a range-for does the same.
  void LeavePass();

  // The position after the last batch handed out, as versioned JSON.
  // Once Next() has reported the end of a pass, that is the next epoch's start.
  std::string SaveState() const;

  // The next pass resumes at the saved position, under any thread count, batch
  // size and world size. A state from another dataset, seed or order is refused
  // with the reason.
  absl::Status LoadState(std::string_view json);

  LoaderStats stats() const;

  // A range-for makes one pass, and sees each batch or its error.
  class Iterator {
   public:
    const absl::StatusOr<Batch>& operator*() const { return *current_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t) const {
      return !current_.has_value();
    }

   private:
    friend class Loader;

    Loader* loader_ = nullptr;
    std::shared_ptr<void>
        loop_;  // The loader sees when the last copy has gone.
    std::optional<absl::StatusOr<Batch>> current_;
  };
  Iterator begin();
  std::default_sentinel_t end() const { return {}; }

 private:
  class Impl;
  explicit Loader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LOADER_LOADER_H_
