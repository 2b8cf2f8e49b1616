// Tells texts that differ from texts that are only spelt differently.

#ifndef HEADRACE_DATASETS_READERS_TABLES_SPELLING_H_
#define HEADRACE_DATASETS_READERS_TABLES_SPELLING_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/types/span.h"

namespace headrace {

// The same for all letter cases of a UTF-8 text, in any locale.
std::string FoldCase(std::string_view name);

// Two of the distinct `texts` that differ only in letter case, or that seem to
// differ only in whether accents are separate characters.
std::optional<std::pair<std::string, std::string>> FindTwins(
    absl::Span<const std::string> texts);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLES_SPELLING_H_
