#include "headrace/tools/cli/figures/figure.h"

#include <cmath>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/pad/pad.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"
#include "headrace/tools/cli/figures/svg.h"
#include "headrace/tools/cli/figures/trace.h"

namespace headrace::figures {
namespace {

using test::Make;
using test::Must;
using testing::HasSubstr;
using testing::Not;

// The indices of each output element's sources.
std::string Trace(const Operator& op, const Tensor& input, const Args& args) {
  std::string text;
  for (const auto& sources :
       Must(TraceSources(op, input, args, Must(op.run(input, args))))) {
    text += "(";
    for (const Source& source : sources) absl::StrAppend(&text, source.index);
    text += ")";
  }
  return text;
}

TEST(TraceTest, TellsEqualValuesApart) {
  const Tensor zeros = Make<uint8_t>({3}, {0, 0, 0});
  EXPECT_EQ(Trace(PadOperator(), zeros, {{"pad_width", 1}}), "()(0)(1)(2)()");
  EXPECT_EQ(Trace(PadOperator(), zeros, {{"pad_width", 1}, {"mode", "wrap"}}),
            "(2)(0)(1)(2)(0)");
}

TEST(TraceTest, FollowsComputedValues) {
  EXPECT_EQ(Trace(CastOperator(), Make<float>({3}, {0, 2.5, NAN}),
                  {{"dtype", "bool"}}),
            "(0)(1)(2)");
  EXPECT_EQ(
      Trace(MedianOperator(), Make<float>({2, 2}, {1, 2, 3, 4}), {{"axis", 0}}),
      "(02)(13)");
  EXPECT_EQ(Trace(MedianOperator(), Make<float>({3}, {9, 1, 4}), {}), "(2)");
}

TEST(SvgTest, TextStaysText) {
  Drawing drawing;
  drawing.Text({}, "</text><script>&\x01");
  EXPECT_THAT(drawing.ToSvg("<b>"),
              AllOf(HasSubstr("&lt;script&gt;&amp;"), Not(HasSubstr("<b>")),
                    Not(HasSubstr("\x01"))));
}

TEST(FigureTest, ChartsMethodsOnlyWhereTheyDiffer) {
  const auto draw = [](const Tensor& x) {
    return Must(DrawFigure(PercentileOperator(), x, {{"q", 30}}));
  };
  EXPECT_THAT(draw(Make<float>({2}, {1, 2})), HasSubstr(">hazen<"));
  EXPECT_THAT(draw(Make<float>({2}, {1, 1})), Not(HasSubstr(">hazen<")));
  EXPECT_THAT(draw(Make<float>({3}, {1, 2, NAN})), Not(HasSubstr(">hazen<")));
}

}  // namespace
}  // namespace headrace::figures
