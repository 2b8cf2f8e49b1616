// Reads plain data and NumPy arrays from a Python pickle of protocol 0 to 5. It
// executes nothing: it knows the few globals that stand for an array or for
// bytes, and refuses any other. It is written by hand because the only complete
// reader is Python, which does execute.

#ifndef HEADRACE_DATASETS_CODECS_PICKLE_PICKLE_H_
#define HEADRACE_DATASETS_CODECS_PICKLE_PICKLE_H_

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "headrace/core/tensor.h"

namespace headrace {

inline constexpr int kMaxPickleDepth = 64;
inline constexpr int64_t kMaxPickleObjects = 1 << 22;
// A lower limit for arrays and escaped texts, which cost far more memory than
// other objects.
inline constexpr int64_t kMaxPickleTensors = 1 << 19;

struct PickleObject {
  enum Kind : int8_t {
    kNone,
    kInt,
    kFloat,
    kText,
    kList,
    kDict,
    kArray,
    kGlobal,
    kDType
  };

  // The value of a dict's key, or null.
  const PickleObject* Find(std::string_view key) const;

  Kind kind = kNone;
  int8_t depth = 0;
  int64_t integer = 0;    // Also of a bool, and of a NumPy integer.
  std::string_view text;  // Of str and bytes alike.
  // An array, which shares the pickle's memory and so may be unaligned. For
  // text, the buffer that holds it.
  const Tensor* array = nullptr;
  // Of a list or tuple; of a dict, each key and then its value. They may form a
  // cycle.
  std::vector<const PickleObject*> items;
};

// Owns the objects.
class Pickle {
 public:
  // An error gives the offset; the caller adds the file's name.
  static absl::StatusOr<Pickle> Parse(Tensor bytes);

  Pickle(Pickle&&) = default;

  const PickleObject& root() const { return *root_; }

 private:
  class Machine;

  Pickle() = default;

  const PickleObject* root_ = nullptr;
  std::deque<PickleObject> objects_;
  // The input, then the arrays and the texts that had to be decoded.
  std::deque<Tensor> tensors_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_PICKLE_PICKLE_H_
