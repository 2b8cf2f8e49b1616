#include "headrace/core/params.h"

#include <optional>

#include "headrace/core/registry.h"
#include "headrace/core/value_parser.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;

TEST(ValueParser, ReadsPythonsLiterals) {
  for (const auto& [text, printed] :
       std::vector<std::pair<std::string, std::string>>{
           {"None", "None"},
           {"true", "True"},
           {" False ", "False"},
           {"+3", "3"},
           {"1e3", "1000.0"},
           {".1", "0.1"},
           {"-inf", "-inf"},
           {"1152921504606846979", "1152921504606846979"},
           {"18446744073709551615", "18446744073709551615"},
           {"1-2e-3j", "1.0-0.002j"},
           {"reflect", "'reflect'"},
           {R"("it's\t\x411")", R"('it\'s\x09A1')"},
           {"((1,2), [3,],)", "[[1, 2], [3]]"},
           {"{0: (1,2)}", "{0: [1, 2]}"}}) {
    EXPECT_EQ(FormatValue(Must(ParseValue(text))), printed);
    EXPECT_EQ(FormatValue(Must(ParseValue(printed))), printed);
  }
}

TEST(ValueParser, SaysWhereTextIsWrong) {
  EXPECT_ERROR(ParseValue("[1 2]"), kInvalidArgument, "column 4", "',' or ']'");
  EXPECT_ERROR(ParseValue("1x"), kInvalidArgument, "a value", "'1x'");
  EXPECT_ERROR(ParseValue("'open\\"), kInvalidArgument, "never closed");
  EXPECT_ERROR(ParseValue(std::string(100'000, '[')), kInvalidArgument,
               "limit of 32");
  EXPECT_ERROR(ParseValue(std::string(kMaxParsedLength + 1, ' ')),
               kInvalidArgument, "limit");
  EXPECT_ERROR(ParseCalls("crop(32)"), kInvalidArgument, "crop: ", "key=value");
  EXPECT_ERROR(ParseCalls("a() b()"), kInvalidArgument, "'|'");
  EXPECT_ERROR(ParseCalls("a() |"), kInvalidArgument, "name", "the end");
}

TEST(ValueParser, AnAssignmentMayHoldPlainText) {
  EXPECT_EQ(FormatValue(Must(ParseAssignment("delimiter=;")).second), "';'");
  EXPECT_EQ(FormatValue(Must(ParseAssignment("target=a=b c")).second),
            "'a=b c'");
  EXPECT_ERROR(ParseAssignment("q=[1,"), kInvalidArgument, "q: ");
  EXPECT_ERROR(ParseAssignment("q"), kInvalidArgument, "KEY=VALUE");
}

TEST(Printable, EscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(Printable("a\x1b[0m\xc2\x9b\xff\xc3\xa9"),
            "a\\x1b[0m\\xc2\\x9b\\xff\xc3\xa9");
}

struct Example {
  int radius = 0;
  std::vector<double> shares = {0.5};
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    list.Required("radius", radius, "Pixels.").AtLeast(1).Alias("size");
    list.Optional("shares", shares, "Weights.").Between(0, 1);
    list.Optional("dtype", dtype, "Result.");
  }
};

absl::StatusOr<Example> Parse(const std::string& args) {
  return ParseParams<Example>(Must(ParseCalls("f(" + args + ")"))[0].args);
}

TEST(Params, FillTheStructAndPrintBack) {
  EXPECT_EQ(FormatCall(
                "f", ParamsToArgs(Must(Parse("size=2, shares=1, dtype=int8")))),
            "f(radius=2, shares=[1.0], dtype='int8')");
  const Example from_arrays = Must(
      ParseParams<Example>({{"radius", test::Make<uint8_t>({}, {3})},
                            {"shares", test::Make<float>({2}, {0.25, 1})}}));
  EXPECT_EQ(FormatCall("f", ParamsToArgs(from_arrays)),
            "f(radius=3, shares=[0.25, 1.0], dtype=None)");
}

TEST(Params, ErrorsNameTheParameter) {
  EXPECT_ERROR(Parse(""), kInvalidArgument, "radius is required");
  EXPECT_ERROR(Parse("radius=1, size=1"), kInvalidArgument,
               "radius is given twice");
  EXPECT_ERROR(Parse("radios=1"), kInvalidArgument, "'radios'",
               "radius, shares, dtype");
  EXPECT_ERROR(Parse("radius=1.5"), kInvalidArgument,
               "radius: expected an integer, found 1.5");
  EXPECT_ERROR(Parse("radius=4294967297"), kInvalidArgument,
               "radius: 4294967297 is outside");
  EXPECT_ERROR(Parse("radius=0"), kInvalidArgument,
               "radius must be at least 1, not 0");
  EXPECT_ERROR(Parse("radius=1, shares=[0, nan]"), kInvalidArgument,
               "shares must be in [0, 1], not nan");
  EXPECT_ERROR(
      ParseParams<Example>(
          {{"radius", 1},
           {"shares", test::Make<float>({4}, {0, 0, 9, 0}).View({2}, {8})}}),
      kInvalidArgument, "shares must be in [0, 1], not 9.0");
  EXPECT_ERROR(Parse("radius=1, dtype=3"), kInvalidArgument,
               "dtype: '3' is not one of float32");
  EXPECT_ERROR(CheckParams(Example{.radius = 1, .shares = {2}}),
               kInvalidArgument, "shares");
}

TEST(Params, HelpComesFromTheDeclaration) {
  EXPECT_TRUE(FormatParamDocs(DescribeParams<Example>())
                  .starts_with("radius : int, required\n    Pixels. Must be at "
                               "least 1. Also named size.\n"
                               "shares : float | list[float], default [0.5]\n  "
                               "  Weights. Must be in [0, 1].\n"
                               "dtype : dtype | None, default None\n    "
                               "Result. One of float32, float64,"));
}

template <const char* kText>
concept CompilesAsDescription = requires {
  typename std::integral_constant<size_t, AsciiText(kText).view().size()>;
};
constexpr char kPlain[] = "and so on...";
constexpr char kEllipsis[] = "and so on\xe2\x80\xa6";
static_assert(CompilesAsDescription<kPlain> &&
              !CompilesAsDescription<kEllipsis>);

TEST(Registry, FindsByNameAndRefusesASecond) {
  struct Entry {
    std::string_view name;
  };
  Registry<Entry> registry("tool", {{"saw"}, {"axe"}});
  EXPECT_EQ(Must(registry.Find("saw"))->name, "saw");
  EXPECT_ERROR(registry.Find("awl"), kInvalidArgument, "unknown tool 'awl'",
               "axe, saw");
  EXPECT_OK(registry.Add({"axe"}));
  EXPECT_ERROR(registry.Add({"axe"}), kInvalidArgument, "already");
}

}  // namespace
}  // namespace headrace
