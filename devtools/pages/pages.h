// The pages of docs/operators, from the declarations of operators and steps.

#ifndef HEADRACE_DEVTOOLS_PAGES_PAGES_H_
#define HEADRACE_DEVTOOLS_PAGES_PAGES_H_

#include <map>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/datasets/transforms/step.h"

namespace headrace::figures {

// The first line of every file, by which an obsolete one is recognised.
inline constexpr std::string_view kGeneratedMark =
    "<!-- Written by ./dev docs from the declarations. Do not edit. -->\n";

// Contents by file name: an index, a page and a figure for each operator, and
// one page of the steps.
absl::StatusOr<std::map<std::string, std::string>> GeneratePages(
    absl::Span<const Operator* const> operators,
    absl::Span<const StepType* const> steps);

}  // namespace headrace::figures

#endif  // HEADRACE_DEVTOOLS_PAGES_PAGES_H_
