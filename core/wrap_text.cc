#include "headrace/core/wrap_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace headrace {

std::string WrapText(std::string_view text, int indent) {
  std::string out;
  for (const std::string_view paragraph : absl::StrSplit(text, '\n')) {
    size_t column = 0;
    for (const std::string_view word :
         absl::StrSplit(paragraph, ' ', absl::SkipEmpty())) {
      if (column != 0 && column + 1 + word.size() > 80) {
        out += '\n';
        column = 0;
      }
      const size_t spaces = column == 0 ? indent : 1;
      absl::StrAppend(&out, std::string(spaces, ' '), word);
      column += spaces + word.size();
    }
    out += '\n';
  }
  return out;
}

}  // namespace headrace
