// Declared parameters. A struct lists each field once, and parsing, checks,
// errors, help and Python's keywords all follow from that list:
//
//   struct BlurParams {
//     int64_t radius = 0;
//     double strength = 0.5;  // The initialiser is the default.
//
//     void Declare(ParamList& list) {
//       list.Required("radius", radius, "Pixels on each side.").AtLeast(0);
//       list.Optional("strength", strength, "Its share.").Between(0, 1);
//     }
//   };
//
// C++ callers fill the struct themselves: `Blur(image, {.radius = 2})`.

#ifndef HEADRACE_CORE_PARAMS_H_
#define HEADRACE_CORE_PARAMS_H_

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "headrace/core/param_traits.h"
#include "headrace/core/status.h"
#include "headrace/core/value.h"

namespace headrace {

// A literal that fails to compile unless it is ASCII, so that help prints in
// every locale and from every compiler.
class AsciiText {
 public:
  consteval AsciiText(const char* text) : text_(text) {
    for (const char c : text_) {
      if (static_cast<unsigned char>(c) > 0x7e) DescriptionsMustBeAscii();
    }
  }

  constexpr std::string_view view() const { return text_; }

 private:
  // Not constexpr, so a call fails to compile, with this name in the error.
  static void DescriptionsMustBeAscii();

  std::string_view text_;
};

struct ParamDoc {
  std::string name;
  std::string alias;  // Another library's name for it, or empty.
  // Written as a Python annotation, which may also use "dtype" and "array".
  std::string type;
  bool required = false;
  Value default_value;
  std::string range;  // "at least 0", "in [0, 1]" or empty.
  std::vector<std::string_view> choices;
  std::string help;
  bool is_path = false;
  bool keyword_only = false;
};

// Each parameter's name, type and default on a line, then its help, indented.
std::string FormatParamDocs(absl::Span<const ParamDoc> docs);

// A struct's fields, with their types erased. It points into that struct.
class ParamList {
 public:
  class Field {
   public:
    // Inclusive bounds on a number, or on each number of a list. NaN is out of
    // range.
    Field& Between(double lowest, double highest) {
      bounded_ = true;
      lowest_ = lowest;
      highest_ = highest;
      return *this;
    }
    Field& AtLeast(double lowest) {
      return Between(lowest, std::numeric_limits<double>::max());
    }
    Field& Alias(AsciiText name) {
      alias_ = name.view();
      return *this;
    }
    // It names a file or folder. Python then takes path objects, and fixes a
    // relative path when a dataset is opened.
    Field& Path() {
      is_path_ = true;
      return *this;
    }
    // Python takes it by name alone, and help lists it after the others. So
    // adding it moves no parameter that callers give by position.
    Field& KeywordOnly() {
      keyword_only_ = true;
      return *this;
    }
    // ToArgs() leaves it out while it is None, so that adding this parameter to
    // a step does not change how existing transforms print.
    Field& OmittedIfNone() {
      omitted_if_none_ = true;
      return *this;
    }

   private:
    friend class ParamList;

    absl::Status CheckRange(const Value& value) const;
    std::string RangeText() const;

    std::string_view name_, alias_, help_;
    bool required_ = false, bounded_ = false;
    bool is_path_ = false, keyword_only_ = false, omitted_if_none_ = false;
    double lowest_ = 0, highest_ = 0;
    void* address_ = nullptr;
    absl::Status (*set_)(void*, const Value&) = nullptr;
    Value (*get_)(const void*) = nullptr;
    void (*describe_)(ParamDoc&) = nullptr;
  };

  template <class Params>
  explicit ParamList(Params& params) {
    if constexpr (requires { params.Declare(*this); }) {
      params.Declare(*this);
    }
  }

  template <class T>
  Field& Optional(AsciiText name, T& member, AsciiText help) {
    using Traits = ParamTraits<T>;
    Field& field = fields_.emplace_back();
    field.name_ = name.view();
    field.help_ = help.view();
    field.address_ = &member;
    field.set_ = [](void* address, const Value& value) {
      absl::StatusOr<T> parsed = Traits::FromValue(value);
      if (!parsed.ok()) return parsed.status();
      *static_cast<T*>(address) = *std::move(parsed);
      return absl::OkStatus();
    };
    field.get_ = [](const void* address) {
      return Traits::ToValue(*static_cast<const T*>(address));
    };
    field.describe_ = [](ParamDoc& doc) {
      doc.type = Traits::TypeName();
      if constexpr (requires { Traits::Choices(); }) {
        doc.choices = Traits::Choices();
      }
    };
    return field;
  }

  template <class T>
  Field& Required(AsciiText name, T& member, AsciiText help) {
    Field& field = Optional(name, member, help);
    field.required_ = true;
    return field;
  }

  // Sets the fields. An unknown, repeated or missing key is an error, as is a
  // value of the wrong type or out of range. Errors start with the key.
  absl::Status Assign(const Args& args) const;

  absl::Status CheckRanges() const;
  Args ToArgs() const;
  std::vector<ParamDoc> Describe() const;

 private:
  absl::InlinedVector<Field, 8> fields_;
};

template <class Params>
absl::StatusOr<Params> ParseParams(const Args& args) {
  Params params{};
  if (absl::Status status = ParamList(params).Assign(args); !status.ok())
    return status;
  return params;
}

// Checks the declared ranges of a struct that a C++ caller has filled.
template <class Params>
absl::Status CheckParams(Params params) {
  return ParamList(params).CheckRanges();
}

template <class Params>
Args ParamsToArgs(Params params) {
  return ParamList(params).ToArgs();
}

template <class Params>
std::vector<ParamDoc> DescribeParams() {
  Params params{};
  return ParamList(params).Describe();
}

}  // namespace headrace

#endif  // HEADRACE_CORE_PARAMS_H_
