#include "headrace/devtools/pages/pages.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "headrace/kernels/pad/pad.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::figures {
namespace {

using test::Must;
using testing::HasSubstr;

TEST(PagesTest, AnUnlistedOperatorGetsAnExampleAndAFigure) {
  Operator op = PadOperator();
  op.name = "widen";
  auto files = Must(GeneratePages({&op}, {}));
  EXPECT_THAT(files["README.md"], HasSubstr("[widen](widen.md)"));
  EXPECT_THAT(files["widen.md"],
              AllOf(HasSubstr("hr.widen(x, pad_width=2)"),
                    HasSubstr("[0.0, 0.0, 4.0, 5.0, 6.0, 0.0, 0.0]")));
  EXPECT_THAT(files["widen.svg"],
              AllOf(HasSubstr(">reflect<"), HasSubstr(">wrap<")));
}

}  // namespace
}  // namespace headrace::figures
