#ifndef HEADRACE_DATASETS_TRANSFORMS_PRESETS_CONFIG_H_
#define HEADRACE_DATASETS_TRANSFORMS_PRESETS_CONFIG_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/core/params.h"

namespace headrace::presets {

// The members of a JSON object. Reading one takes it out, so what is left has
// not been obeyed.
class Config {
 public:
  // What is nested too deeply to matter is left out. A syntax error has its
  // line and column.
  static absl::StatusOr<Config> Parse(std::string_view json);

  // None if it is not an object.
  static std::optional<Config> Of(const Value& value);

  // Takes the members of `defaults` that this lacks. A null is not lacking.
  void AddDefaults(Config defaults) { members_.merge(defaults.members_); }

  // The member, which stays; or None.
  Value Peek(const std::string& key) const {
    const auto found = members_.find(key);
    return found == members_.end() ? Value() : found->second;
  }
  void Put(const std::string& key, Value value) {
    members_[key] = std::move(value);
  }
  void Fail(const absl::Status& status) { status_.Update(status); }

  // None if it is missing or null.
  Value TakeValue(const std::string& key);

  // The same, as a T. A wrong type is kept for status().
  template <class T>
  std::optional<T> Take(const std::string& key) {
    const Value value = TakeValue(key);
    if (value.is_none()) return std::nullopt;
    absl::StatusOr<T> result = ParamTraits<T>::FromValue(value);
    status_.Update(WithContext(result.status(), key));
    return result.ok() ? std::optional(*std::move(result)) : std::nullopt;
  }

  // Missing is wrong too.
  template <class T>
  T Need(const std::string& key) {
    std::optional<T> value = Take<T>(key);
    if (!value) status_.Update(InvalidArgument(key, " is missing"));
    return std::move(value).value_or(T());
  }

  bool IsOn(const std::string& key) { return Take<bool>(key).value_or(false); }

  const std::map<std::string, Value>& left() const { return members_; }
  const absl::Status& status() const { return status_; }

 private:
  std::map<std::string, Value> members_;
  absl::Status status_;
};

}  // namespace headrace::presets

#endif  // HEADRACE_DATASETS_TRANSFORMS_PRESETS_CONFIG_H_
