// Stops threads between instructions, so that a test can act in a window that
// chance would hit once in thousands of runs.

#ifndef HEADRACE_TESTS_FORK_STEPPER_H_
#define HEADRACE_TESTS_FORK_STEPPER_H_

#include "absl/functional/function_ref.h"

namespace headrace::test {

// It needs x86's trap flag, and a pthread_create that no sanitiser replaces.
bool CanStep();

// Each thread that starts from now on runs an instruction at a time, and stops
// at any that no thread has stopped at before. A forked child does not step.
void StepNewThreads();

bool AnyThreadIsStopped();
void ResumeStoppedThreads();

// Runs `work`, which may need a lock that a stopped thread holds. If it has not
// returned within a moment, no thread stays stopped until it does.
void RunWithoutDeadlock(absl::FunctionRef<void()> work);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_FORK_STEPPER_H_
