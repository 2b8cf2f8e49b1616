#ifndef HEADRACE_CORE_REGISTRY_H_
#define HEADRACE_CORE_REGISTRY_H_

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/core/fork.h"
#include "headrace/core/status.h"

namespace headrace {

// Entries by their `name` member: operators, steps or readers. Thread-safe. An
// entry is never removed, so a pointer to one lasts as long as the registry.
template <class Entry>
class Registry {
 public:
  // `noun` names one entry in messages: "operator".
  Registry(std::string_view noun, std::vector<Entry> entries) : noun_(noun) {
    for (Entry& entry : entries) {
      const std::string name(entry.name);
      entries_.emplace(name, std::move(entry));
    }
  }

  absl::Status Add(Entry entry) {
    const std::string name(entry.name);
    const internal::ForkSafeLock lock(mutex_);
    if (entries_.emplace(name, std::move(entry)).second)
      return absl::OkStatus();
    return InvalidArgument(noun_, " ", Quoted(name), " is already registered");
  }

  // The error lists the known names.
  absl::StatusOr<const Entry*> Find(std::string_view name) const {
    const internal::ForkSafeLock lock(mutex_);
    if (const auto found = entries_.find(name); found != entries_.end())
      return &found->second;
    const auto key = [](std::string* out, const auto& item) {
      *out += item.first;
    };
    return InvalidArgument("unknown ", noun_, " ", Quoted(name), "; the ",
                           noun_, "s are ", absl::StrJoin(entries_, ", ", key));
  }

  // In order of name.
  std::vector<const Entry*> All() const {
    const internal::ForkSafeLock lock(mutex_);
    std::vector<const Entry*> all;
    for (const auto& item : entries_) all.push_back(&item.second);
    return all;
  }

 private:
  const std::string noun_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace headrace

#endif  // HEADRACE_CORE_REGISTRY_H_
