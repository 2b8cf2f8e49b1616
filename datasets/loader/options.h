#ifndef HEADRACE_DATASETS_LOADER_OPTIONS_H_
#define HEADRACE_DATASETS_LOADER_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/batch/batch.h"

namespace headrace {

enum class OnError { kRaise, kSkip, kReplace };

constexpr auto EnumNames(OnError) {
  return std::to_array<EnumName<OnError>>({{OnError::kRaise, "raise"},
                                           {OnError::kSkip, "skip"},
                                           {OnError::kReplace, "replace"}});
}

struct LoaderOptions {
  std::string transform;
  int64_t batch_size = 1;
  bool shuffle = false;
  uint64_t seed = 0;
  std::optional<int> threads;
  bool drop_last = false;
  std::optional<int64_t> rank;
  std::optional<int64_t> world_size;
  bool from_environment = false;
  OnError on_error = OnError::kRaise;
  int64_t max_errors = 100;
  std::optional<std::vector<double>> weights;
  bool balance_classes = false;
  std::optional<int64_t> num_samples;
  bool channels_last = false;
  std::optional<int> prefetch;
  std::optional<int> read_threads;
  Collate collate = Collate::kStack;
  int64_t pad_to_multiple = 1;
  std::optional<NamedTexts> views;

  // Checks the options, and fills in `threads`, `rank` and `world_size`.
  absl::Status Resolve();

  // Fails if this process is one of several and the options do not say which
  // samples are its own, since every process would then get the same batches.
  absl::Status CheckRankAmong(int64_t processes) const;

  // A program that needs a row for each sample turns this off. A last step such
  // as `patches` is then an error, and does not make a model's inputs.
  bool makes_model_inputs = true;

  void Declare(ParamList& list) {
    list.Optional("transform", transform,
                  "Steps applied to each sample, as one line of text.");
    list.Optional("batch_size", batch_size, "Samples in a batch, on each rank.")
        .Between(1, 1 << 30);
    list.Optional("shuffle", shuffle,
                  "Visit the samples in a new order each epoch.");
    list.Optional(
        "seed", seed,
        "Decides the order and every random step. The same on all ranks.");
    list.Optional("threads", threads,
                  "Threads that decode and transform. None means the process's "
                  "setting.")
        .Between(1, kMaxThreads);
    list.Optional("drop_last", drop_last,
                  "Leave out an epoch's last step if it is not full.");
    list.Optional("rank", rank,
                  "Which block of each step this process takes. None means 0, "
                  "and is an error in one of several processes.")
        .AtLeast(0);
    list.Optional("world_size", world_size,
                  "Processes that share each step. None means 1.")
        .Between(1, 1 << 30);
    list.Optional("from_environment", from_environment,
                  "Take rank and world_size from the variables of torchrun, "
                  "Lightning, Open MPI, MPICH or Slurm.");
    list.Optional("on_error", on_error,
                  "What becomes of a sample that cannot be read: an error, no "
                  "row, or a repeatable substitute.");
    list.Optional(
            "max_errors", max_errors,
            "More bad samples than this stop the run, under skip and replace.")
        .AtLeast(0);
    list.Optional(
            "weights", weights,
            "One per sample: draw with replacement, in proportion to these.")
        .AtLeast(0);
    list.Optional("balance_classes", balance_classes,
                  "Draw with replacement, each class equally often.");
    list.Optional("num_samples", num_samples,
                  "Draws in an epoch with replacement. None means the "
                  "dataset's size.")
        .Between(1, 1e18);
    list.Optional("channels_last", channels_last, "Give images as [N,H,W,C].");
    list.Optional("prefetch", prefetch,
                  "Batches prepared ahead of the one in use. None means 4, or "
                  "2 if they are over 16 MB; and more, within 512 MiB, if the "
                  "threads need them.")
        .Between(1, 1024);
    list.Optional("read_threads", read_threads,
                  "The most file reads in flight when storage is slow. None "
                  "means 32, or 128 for URLs.")
        .Between(0, kMaxThreads);
    list.Optional("collate", collate,
                  "What becomes of images of unequal size: an error, zeros at "
                  "the bottom and right up to the batch's largest, or a list.");
    list.Optional("pad_to_multiple", pad_to_multiple,
                  "Under collate='pad', round the height and width up to this.")
        .Between(1, 1 << 16);
    list.Optional("views", views,
                  "In place of transform: a transform for each named view of "
                  "the sample, which is read and decoded once.");
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LOADER_OPTIONS_H_
