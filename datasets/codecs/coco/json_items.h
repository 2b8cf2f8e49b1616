// Streams a JSON object whose members are lists of objects, and keeps only what
// is asked for. RapidJSON does the parsing: it reads a stream in constant
// memory, and need not convert the numbers that are passed over.

#ifndef HEADRACE_DATASETS_CODECS_COCO_JSON_ITEMS_H_
#define HEADRACE_DATASETS_CODECS_COCO_JSON_ITEMS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace::coco {

// One member of an item, with its nesting flattened. Null counts as absent, and
// true and false as 1 and 0.
struct JsonMember {
  // In which list, and under which key. "a.b" is b in the item's object a, or
  // in each object of its list a.
  std::string_view list, key;
  bool is_numeric =
      false;  // A string that spells a number counts as that number.

  bool is_given = false;
  bool is_list = false;
  bool holds_objects = false;
  std::vector<double> numbers;
  std::optional<int64_t> integer;  // If it is just one, exactly.
  std::vector<std::string> texts;
  // Where each list directly within this one ends in `numbers`. If the key is
  // in several objects of a list, also where each but the last one ends.
  std::vector<size_t> ends;
};

// Fills `members` for each item of the lists that they name, then calls `take`
// with that list's name. Errors start with the stream's
// name, and `take`'s go on with the item. The encoding of texts is not checked.
absl::Status ReadJsonItems(
    ByteStream& json, absl::Span<JsonMember* const> members,
    absl::FunctionRef<absl::Status(std::string_view list)> take);

}  // namespace headrace::coco

#endif  // HEADRACE_DATASETS_CODECS_COCO_JSON_ITEMS_H_
