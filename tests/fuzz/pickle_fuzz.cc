#include <set>

#include "headrace/datasets/codecs/pickle/pickle.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"
#include "headrace/tests/support/dataset_files.h"

namespace headrace::fuzz {

bool Run(std::string_view input) {
  const absl::StatusOr<Pickle> pickle = Pickle::Parse(AsBytes(input));
  if (!pickle.ok()) return false;
  std::set<const PickleObject*> seen;
  for (std::vector<const PickleObject*> waiting = {&pickle->root()};
       !waiting.empty();) {
    const PickleObject* object = waiting.back();
    waiting.pop_back();
    if (!seen.insert(object).second) continue;
    if (object->kind == PickleObject::kArray) Touch(*object->array);
    Touch(AsBytes(object->text));
    object->Find("data");
    waiting.insert(waiting.end(), object->items.begin(), object->items.end());
  }
  return true;
}

std::vector<std::string> Seeds() {
  return {test::CifarPickle("\1\2", ""),
          "(dp0\nVd\\u0061ta\np1\n(lI1\naL2L\naF1.5\naS'a\\x00\\n'\nag1\nas.",
          "\x80\2c_codecs\nencode\nU\3a\xc3\xbfU\6latin1\x86R.",
          "\x80\2cnumpy.core."
          "multiarray\nscalar\ncnumpy\ndtype\nU\2i2\x89\x88\x87RU\2ab\x86R.",
          "\x80\5\x8c\23numpy._core.numeric\x8c\13_frombuffer\x93\x94("
          "C\6abcdefcnumpy\ndtype\nU\2u1\x89\x88\x87RK\2K\3\x86U\1FtR."};
}

}  // namespace headrace::fuzz
