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
  // In which list, and under which key. "a.b" is b in the item's object a.
  std::string_view list, key;

  bool is_given = false;
  bool is_list = false;
  std::vector<double> numbers;
  std::optional<int64_t> integer;  // If it is just one, exactly.
  std::vector<std::string> texts;
  std::vector<size_t> ends;  // Of each inner list, in `numbers`.
};

// Fills `members` for each item of the lists that they name, then calls `take`
// with that list's name. Errors start with the stream's
// name, and `take`'s go on with the item.
absl::Status ReadJsonItems(
    ByteStream& json, absl::Span<JsonMember* const> members,
    absl::FunctionRef<absl::Status(std::string_view list)> take);

}  // namespace headrace::coco

#endif  // HEADRACE_DATASETS_CODECS_COCO_JSON_ITEMS_H_
