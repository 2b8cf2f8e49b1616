#ifndef HEADRACE_CORE_REGISTRY_H_
#define HEADRACE_CORE_REGISTRY_H_

#include <forward_list>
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
  Registry(std::string_view noun, std::vector<Entry> built_ins) : noun_(noun) {
    for (Entry& entry : built_ins) Keep(std::move(entry), /*is_built_in=*/true);
  }

  // An entry may take a built-in's name, and then hides it. So a new built-in
  // breaks no program.
  absl::Status Add(Entry entry) {
    const internal::ForkSafeLock lock(mutex_);
    if (const auto found = entries_.find(entry.name);
        found != entries_.end() && !found->second.is_built_in) {
      return InvalidArgument(noun_, " ", Quoted(entry.name),
                             " is already registered");
    }
    Keep(std::move(entry), /*is_built_in=*/false);
    return absl::OkStatus();
  }

  // The error lists the known names.
  absl::StatusOr<const Entry*> Find(std::string_view name) const {
    const internal::ForkSafeLock lock(mutex_);
    if (const auto found = entries_.find(name); found != entries_.end())
      return found->second.entry;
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
    for (const auto& item : entries_) all.push_back(item.second.entry);
    return all;
  }

 private:
  struct Listed {
    const Entry* entry;
    bool is_built_in;
  };

  void Keep(Entry entry, bool is_built_in) {
    const Entry& kept = kept_.emplace_front(std::move(entry));
    entries_[std::string(kept.name)] = {&kept, is_built_in};
  }

  const std::string noun_;
  mutable std::mutex mutex_;
  std::forward_list<Entry> kept_;
  std::map<std::string, Listed, std::less<>> entries_;
};

}  // namespace headrace

#endif  // HEADRACE_CORE_REGISTRY_H_
