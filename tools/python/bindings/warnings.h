// Turns the library's warnings into Python's. They may come from any thread, so
// they wait in a queue until a call returns.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_WARNINGS_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_WARNINGS_H_

namespace headrace::python {

void StartQueueingWarnings();

bool HasWarnings();

// Needs the GIL. It throws if a filter makes a warning an error.
void IssueWarnings();

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_WARNINGS_H_
