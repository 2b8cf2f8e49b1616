#ifndef HEADRACE_CORE_INTERPRETER_TIME_H_
#define HEADRACE_CORE_INTERPRETER_TIME_H_

namespace headrace::internal {

// The seconds that this thread has spent in Python, or waiting for it. The
// bindings add to it, and a loader takes them for its statistics.
inline thread_local double interpreter_seconds = 0;

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_INTERPRETER_TIME_H_
