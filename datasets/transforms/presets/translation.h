#ifndef HEADRACE_DATASETS_TRANSFORMS_PRESETS_TRANSLATION_H_
#define HEADRACE_DATASETS_TRANSFORMS_PRESETS_TRANSLATION_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/transforms/presets/config.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace::presets {

// A config of transformers, on its way to steps. A stage is a function that
// takes some keys out of it and adds some steps; a family names its stages.
// Errors are kept in the config.
struct Translation {
  using Stage = void (*)(Translation&);
  using Stages = std::map<std::string_view, Stage>;

  bool is_torch() const { return arithmetic == Arithmetic::kTorch; }

  // These read a key and leave it for other stages too.
  bool IsOn(const std::string& key) { return Get<bool>(key).value_or(false); }
  template <class T>
  std::optional<T> Get(const std::string& key) {
    const Value value = config.Peek(key);
    std::optional<T> result = config.Take<T>(key);
    config.Put(key, value);
    read.push_back(key);
    return result;
  }
  template <class T>
  T Need(const std::string& key) {
    std::optional<T> value = Get<T>(key);
    if (!value) Fail(key, " is missing");
    return std::move(value).value_or(T());
  }
  // A whole number from 1 to 2^20, so that products of a few cannot overflow.
  int64_t Count(const std::string& key);

  template <class... Parts>
  void Fail(const Parts&... parts) {
    config.Fail(InvalidArgument(parts...));
  }

  // The members of a size, which may be a number, a pair or an object.
  using Size = std::map<std::string, int64_t>;
  Size SizeOf(const std::string& key);
  // The size's values, if it has these members and no other. If not, it fails.
  Value::List Members(const std::string& key,
                      const std::vector<std::string>& names);
  Value::List Sides(const std::string& key) {
    return Members(key, {"height", "width"});
  }

  void Add(std::string name, Args args = {}) {
    calls.push_back({std::move(name), std::move(args)});
  }
  Args WithFilter(Args args);
  void AddResize(Value size);
  void AddFit(std::string_view rule, Value size, Args more = {});
  void AddCrop(Value size);

  // The steps that are added from now on are those of each tile.
  void StartTiles(Args args);

  Config config;
  Arithmetic arithmetic = Arithmetic::kTorch;
  TorchVariant variant;
  std::vector<std::string> read;

  bool converts = false, antialiases = true, has_floats = false;
  int64_t expansion = 1;  // Of the multiple that a budget of pixels rounds to.
  std::vector<Call> calls;

  // The last step, and the position of the first that it is to hold.
  Call last = {"outputs"};
  std::optional<size_t> first_held;
  std::string join = "stack";
  Value::Dict keys;
};

Translation::Stages SizeStages();
Translation::Stages CutStages();  // Tiles and patches.

}  // namespace headrace::presets

#endif  // HEADRACE_DATASETS_TRANSFORMS_PRESETS_TRANSLATION_H_
