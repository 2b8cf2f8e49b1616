#ifndef HEADRACE_CORE_OPERATOR_H_
#define HEADRACE_CORE_OPERATOR_H_

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"

namespace headrace {

// An operator with its parameters set. Threads may share one.
using BoundOperator = std::function<absl::StatusOr<Tensor>(const Tensor&)>;

// An operator with its types erased, as the CLI, Python and the docs see it.
struct Operator {
  struct Text {
    AsciiText name;
    AsciiText summary;  // One line.
    AsciiText details;  // Paragraphs: the rules that a user needs.
    AsciiText dtypes;   // The dtypes that it takes and returns.
  };

  std::string_view name, summary, details, dtypes;
  std::vector<ParamDoc> (*describe_params)();

  // Errors start with the operator's name.
  absl::StatusOr<Tensor> (*run)(const Tensor& input, const Args& args);
  absl::Status (*run_into)(const Tensor& input, const Args& args,
                           const Tensor& out);

  // Parses the arguments once, for many runs. For a single run, `run` is
  // quicker, because it does not allocate a BoundOperator.
  absl::StatusOr<BoundOperator> (*bind)(const Args& args);
};

// The entry for an operator whose two typed forms are
//   absl::StatusOr<Tensor> Run(const Tensor& input, const Params& params);
//   absl::Status RunInto(const Tensor& input, const Params& params,
//                        const Tensor& out);
// `kText` is a constexpr Operator::Text.
template <const Operator::Text& kText, class Params,
          absl::StatusOr<Tensor> (*kRun)(const Tensor&, const Params&),
          absl::Status (*kRunInto)(const Tensor&, const Params&, const Tensor&)>
Operator MakeOperator() {
  static constexpr auto kParse = [](const Args& args) {
    absl::StatusOr<Params> params = ParseParams<Params>(args);
    if (!params.ok()) params = WithContext(params.status(), kText.name.view());
    return params;
  };
  return {
      .name = kText.name.view(),
      .summary = kText.summary.view(),
      .details = kText.details.view(),
      .dtypes = kText.dtypes.view(),
      .describe_params = DescribeParams<Params>,
      .run = [](const Tensor& input,
                const Args& args) -> absl::StatusOr<Tensor> {
        const absl::StatusOr<Params> params = kParse(args);
        return params.ok() ? kRun(input, *params) : params.status();
      },
      .run_into =
          [](const Tensor& input, const Args& args, const Tensor& out) {
            const absl::StatusOr<Params> params = kParse(args);
            return params.ok() ? kRunInto(input, *params, out)
                               : params.status();
          },
      .bind = [](const Args& args) -> absl::StatusOr<BoundOperator> {
        ABSL_ASSIGN_OR_RETURN(Params params, kParse(args));
        return BoundOperator([params = std::move(params)](const Tensor& input) {
          return kRun(input, params);
        });
      },
  };
}

}  // namespace headrace

#endif  // HEADRACE_CORE_OPERATOR_H_
