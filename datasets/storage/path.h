// What a user's path means. Every path that headrace is given goes through
// ExpandHome, by itself or as a part of the other two.

#ifndef HEADRACE_DATASETS_STORAGE_PATH_H_
#define HEADRACE_DATASETS_STORAGE_PATH_H_

#include <string>
#include <string_view>

namespace headrace {

// With a leading "~" or "~user" replaced by that home folder, if there is one.
std::string ExpandHome(std::string_view path);

// Also absolute, for a path that is kept: the working folder may change. A URL
// stays.
std::string AbsolutePath(std::string_view path);

// The same for every spelling of one place, through links too. It ends with a
// slash if `path` does.
std::string CanonicalPath(std::string_view path);

bool Exists(std::string_view path);

// Whether a file or folder of this name is hidden, or is one that archivers,
// desktops and file servers leave among the data.
bool IsLitter(std::string_view name);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_PATH_H_
