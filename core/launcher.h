// What the program that started this process says about it in the environment:
// torchrun, Lightning, Open MPI, MPICH or Slurm. docs/training.md lists the
// variables.

#ifndef HEADRACE_CORE_LAUNCHER_H_
#define HEADRACE_CORE_LAUNCHER_H_

#include <cstdint>

#include "headrace/core/status.h"

namespace headrace::internal {

struct Rank {
  int64_t rank = 0;
  int64_t world_size = 1;
};

// Rank 0 of 1 without a launcher. A launcher's variable that is missing or no
// integer is an error.
absl::StatusOr<Rank> RankFromLauncher();

// The CPUs that are this process's to use, at least 1. It may run on `usable`
// of the host's `online`, and its container has time on `quota`. The other
// ranks on the host get as many.
int ShareOfCpus(int usable, int online, int quota);

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_LAUNCHER_H_
