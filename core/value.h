// The untyped form of a parameter, between text or Python and a typed struct.

#ifndef HEADRACE_CORE_VALUE_H_
#define HEADRACE_CORE_VALUE_H_

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/core/tensor.h"

namespace headrace {

class Value;

// Parameters by name, in the order given.
using Args = std::vector<std::pair<std::string, Value>>;

struct Call {
  std::string name;
  Args args;
};

// One of Python's literals, an array or a call. Tuples are lists. Integers stay
// exact: uint64_t holds only those above INT64_MAX.
class Value {
 public:
  using None = std::monostate;
  using List = std::vector<Value>;
  using Dict = std::vector<std::pair<Value, Value>>;

  Value() = default;
  Value(bool value) : data_(value) {}
  template <std::integral T>
  Value(T value) {
    if (std::in_range<int64_t>(value)) {
      data_ = static_cast<int64_t>(value);
    } else {
      data_ = static_cast<uint64_t>(value);
    }
  }
  Value(double value) : data_(value) {}
  Value(std::complex<double> value) : data_(value) {}
  Value(const char* value) : Value(std::string_view(value)) {}
  Value(std::string_view value) : data_(std::string(value)) {}
  Value(std::string value) : data_(std::move(value)) {}
  Value(List value) : data_(std::move(value)) {}
  Value(Dict value) : data_(std::move(value)) {}
  Value(Tensor value) : data_(std::move(value)) {}
  Value(Call value);

  // Out of line, so that not every file that uses Value compiles them.
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  bool is_none() const { return get<None>() != nullptr; }

  // The value if it is a T, and otherwise null.
  template <class T>
  const T* get() const {
    return std::get_if<T>(&data_);
  }

 private:
  std::variant<None, bool, int64_t, uint64_t, double, std::complex<double>,
               std::string, List, Dict, Tensor, Call>
      data_;
};

// Visits the elements of `tensor` in row-major order, until the first failure.
absl::Status ForEachElement(
    const Tensor& tensor, absl::FunctionRef<absl::Status(const Value&)> visit);

// The elements of `tensor` as nested lists, or as one number at rank 0.
Value ToNestedLists(const Tensor& tensor);

// Text that ParseValue reads back to the same value, in ASCII unless a string
// holds other letters. An array prints as lists.
std::string FormatValue(const Value& value);

// FormatValue, cut short if it is long. For messages.
std::string DescribeValue(const Value& value);

}  // namespace headrace

#endif  // HEADRACE_CORE_VALUE_H_
