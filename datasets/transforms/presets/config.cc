#include "headrace/datasets/transforms/presets/config.h"

#include <cmath>

#include "nlohmann/json.hpp"

namespace headrace::presets {
namespace {

Value ToValue(const nlohmann::json& json, int depth_left) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<uint64_t>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) {
    // JSON has one kind of number, and some programs write every one as 224.0.
    const auto number = json.get<double>();
    const bool is_whole =
        number == std::trunc(number) && std::abs(number) < 1e15;
    return is_whole ? Value(static_cast<int64_t>(number)) : Value(number);
  }
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_structured() || depth_left == 0) return {};
  Value::List list;
  Value::Dict members;
  for (const auto& [key, item] : json.items()) {
    Value value = ToValue(item, depth_left - 1);
    if (json.is_array()) {
      list.push_back(std::move(value));
    } else {
      members.emplace_back(key, std::move(value));
    }
  }
  return json.is_array() ? Value(std::move(list)) : Value(std::move(members));
}

}  // namespace

absl::StatusOr<Config> Config::Parse(std::string_view json) try {
  std::optional<Config> config = Of(ToValue(nlohmann::json::parse(json), 5));
  if (!config) return DataLoss("it is not a JSON object");
  return *std::move(config);
} catch (const nlohmann::json::exception& error) {
  // The message has the exception's name, the line and column, and a token of
  // any length.
  const std::string_view message = error.what();
  return DataLoss(Printable(message.substr(message.find(' ') + 1, 300)),
                  ". A config is JSON, in UTF-8 or with a byte-order mark");
}

std::optional<Config> Config::Of(const Value& value) {
  const auto* members = value.get<Value::Dict>();
  if (members == nullptr) return std::nullopt;
  Config config;
  for (const auto& [key, member] : *members)
    config.members_[*key.get<std::string>()] = member;
  return config;
}

Value Config::TakeValue(const std::string& key) {
  auto node = members_.extract(key);
  return node.empty() ? Value() : std::move(node.mapped());
}

}  // namespace headrace::presets
