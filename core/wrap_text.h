#ifndef HEADRACE_CORE_WRAP_TEXT_H_
#define HEADRACE_CORE_WRAP_TEXT_H_

#include <string>
#include <string_view>

namespace headrace {

// Each line of `text`, indented and broken at spaces to fit 80 columns.
std::string WrapText(std::string_view text, int indent);

}  // namespace headrace

#endif  // HEADRACE_CORE_WRAP_TEXT_H_
