#include "headrace/devtools/pages/examples.h"

#include <cmath>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

#include "headrace/core/value_parser.h"
#include "headrace/kernels/cast/cast.h"

namespace headrace::figures {
namespace {

struct Input {
  DType dtype;
  std::vector<int64_t> shape;
  std::vector<double> values;  // If there are none: 1, 2, 3 and so on.
};

struct Listed {
  std::string_view call;
  Input input;
  std::string_view varied;
};

std::vector<Listed> ListedExamples() {
  using enum DType;
  const Input spread = {kFloat64, {6}, {40, 15, 70, 35, 20, 50}};
  const Input gappy = {
      kFloat64, {2, 5}, {40, NAN, 10, 30, 20, NAN, 7, 1, NAN, 3}};
  return {
      {"cast(dtype=uint8)", {kFloat32, {2, 3}, {0.5, 1.75, 200, -3, 300, NAN}}},
      {"flatten(start_axis=1)", {kInt32, {2, 2, 3}}},
      {"median(axis=1)",
       {kInt32, {3, 4}, {9, 1, 4, 2, 5, 8, 5, 3, 60, 10, 30, 20}}},
      {"nanmedian(axis=1)", gappy},
      {"nanpercentile(q=[25,75], axis=1)", gappy},
      {"nanquantile(q=[0.25,0.75], axis=1)", gappy},
      {"normalize(mean=[0.5,0.5,0.25], std=[0.5,0.25,0.25], scale=200, "
       "layout=HWC)",
       {kUInt8,
        {2, 2, 3},
        {0, 50, 100, 25, 75, 125, 150, 200, 50, 175, 100, 0}}},
      {"pad(pad_width=2, mode=reflect)",
       {kInt32, {2, 3}, {1, 2, 6, 9, 4, 8}},
       "mode"},
      {"percentile(q=[25,40,75])", spread},
      {"quantile(q=[0.25,0.75], method=nearest)", spread},
      {"reshape(shape=[6,8])", {kInt32, {2, 4, 6}}},
      {"resize(size=[3,5])",
       {kUInt8, {2, 3}, {10, 90, 240, 200, 130, 30}},
       "interpolation"},
      {"squeeze()", {kInt32, {2, 1, 3}}},
      {"transpose(axes=[2,0,1])", {kInt32, {2, 4, 3}}},
      {"unsqueeze(axis=-1)", {kInt32, {4}}},
  };
}

absl::StatusOr<Tensor> MakeInput(Input input) {
  if (input.values.empty()) {
    input.values.resize(ElementCount(input.shape));
    std::iota(input.values.begin(), input.values.end(), 1);
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor wide,
                        Tensor::FromValues<double>(input.shape, input.values));
  return Cast(wide, {input.dtype});
}

// Adds values for the required ones among `params` until `op` accepts them.
bool GuessArgs(const Operator& op, absl::Span<const ParamDoc> params,
               Example& example) {
  if (params.empty()) return op.run(example.input, example.args).ok();
  const ParamDoc& doc = params.front();
  if (!doc.required) return GuessArgs(op, params.subspan(1), example);
  Value::List guesses(doc.choices.begin(), doc.choices.end());
  if (guesses.empty()) guesses = {2, 1, 0.5, Value::List{3, 2}, 0, -1, true};
  for (const Value& guess : guesses) {
    example.args.emplace_back(doc.name, guess);
    if (GuessArgs(op, params.subspan(1), example)) return true;
    example.args.pop_back();
  }
  return false;
}

absl::StatusOr<Example> GuessExample(const Operator& op) {
  const std::vector<ParamDoc> params = op.describe_params();
  Example example;
  for (const ParamDoc& doc : params) {
    if (example.varied.empty() && !doc.choices.empty() &&
        !doc.type.starts_with("dtype"))
      example.varied = doc.name;
  }
  for (const std::vector<int64_t>& shape :
       {std::vector<int64_t>{2, 3}, {6}, {2, 2, 3}, {1, 2, 2, 3}}) {
    for (const DType dtype : {DType::kFloat32, DType::kUInt8, DType::kInt64}) {
      ABSL_ASSIGN_OR_RETURN(example.input, MakeInput({dtype, shape}));
      if (GuessArgs(op, params, example)) return example;
    }
  }
  return absl::NotFoundError(absl::StrCat(
      op.name,
      ": no plain call works; list one in devtools/pages/examples.cc"));
}

}  // namespace

absl::StatusOr<Example> ExampleFor(const Operator& op) {
  for (const Listed& listed : ListedExamples()) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Call> calls,
                          ParseCalls(listed.call));
    if (calls[0].name != op.name) continue;
    ABSL_ASSIGN_OR_RETURN(const Tensor input, MakeInput(listed.input));
    return Example{input, calls[0].args, std::string(listed.varied)};
  }
  return GuessExample(op);
}

}  // namespace headrace::figures
