// Remote objects and the cache, for `headrace.datasets.Parquet`.

#include "headrace/datasets/storage/storage.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/digest.h"
#include "headrace/datasets/storage/cache_section.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/pattern/braces.h"
#include "headrace/datasets/storage/pattern/glob.h"
#include "headrace/datasets/storage/url.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/callback.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

// The folder before the first wildcard, and the files.
nb::tuple FromFound(const internal::FoundFiles& found) {
  nb::list names;
  for (const internal::FoundFile& file : found.files)
    names.append(FromText(file.name));
  return nb::make_tuple(FromText(found.folder), names);
}

// `_core.Storage`.
class StorageHandle {
 public:
  StorageHandle(nb::handle url, const nb::dict& keywords) {
    const auto options = ToParams<RemoteOptions>(keywords, "Parquet");
    const std::string name = ToPath(url);
    storage_ = Unwrap(
        WithoutGil([&] { return internal::Storage::For({name}, options); }));
  }

  // The bytes, the object's size, its identity, and whether the server vouches
  // that the identity changes with the content.
  nb::tuple Read(nb::handle url, int64_t offset, int64_t count) const {
    const std::string name = ToPath(url);
    const internal::Piece piece = Unwrap(
        WithoutGil([&] { return storage_->Read(name, {{offset, count}}); }));
    return nb::make_tuple(nb::bytes(piece.bytes.data(), piece.bytes.size()),
                          piece.object_size, piece.identity,
                          !piece.version.empty());
  }

  nb::tuple Find(nb::handle glob) const {
    const std::string pattern = ToPath(glob);
    return FromFound(Unwrap(WithoutGil([&] {
      return internal::FindFiles(pattern, /*recursive=*/true, *storage_);
    })));
  }

 private:
  std::shared_ptr<const internal::Storage> storage_;
};

// The path of each (source, version) in a section of the cache. What older
// versions left is removed.
nb::list CacheEntries(nb::handle folder, nb::handle section_name,
                      nb::handle suffix, const nb::list& keys) {
  const auto section = Unwrap(internal::CacheSection::Open(
      folder.is_none() ? std::nullopt : std::optional(ToPath(folder)),
      ToText(section_name)));
  nb::list paths;
  for (const nb::handle key : keys) {
    const uint64_t source = Digest().Add(ToText(key[0])).value();
    paths.append(FromText(section.Entry(
        source, Digest().Add(ToText(key[1])).value(), ToText(suffix))));
  }
  return paths;
}

// `write(descriptor)` fills the entry. Returns false if another process is at
// it, and this one is not to wait.
bool MakeCacheEntry(nb::handle entry, nb::handle write, bool waits) {
  const std::string path = ToPath(entry);
  const Callback callback(write);
  const absl::Status status = WithoutGil([&] {
    return internal::MakeEntryOnce(
        path, [&] { return Exists(path); },
        [&](OutputFile& out) {
          return callback.Call([&] { return nb::make_tuple(out.descriptor()); },
                               [](nb::handle) { return absl::OkStatus(); });
        },
        waits);
  });
  if (!absl::IsAborted(status)) Check(status);
  return status.ok();
}

}  // namespace

void BindStorage(nb::module_& module) {
  nb::class_<StorageHandle>(module, "Storage")
      .def(nb::init<nb::handle, const nb::dict&>())
      .def("read", &StorageHandle::Read)
      .def("find", &StorageHandle::Find);
  module.def("expand_braces", [](nb::handle pattern) {
    return FromTexts(Unwrap(internal::ExpandBraces(ToPath(pattern))));
  });
  module.def("select_files", [](nb::handle glob, const nb::list& listing) {
    std::vector<std::string> names;
    for (const nb::handle name : listing) names.push_back(ToPath(name));
    return FromFound(internal::SelectFiles(
        internal::Glob(ToPath(glob), /*recursive=*/true), std::move(names)));
  });
  module.def("cache_entries", CacheEntries, nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("make_cache_entry", MakeCacheEntry);
  module.def("describe_remote", [] {
    return Declaration("Parquet", "", DescribeParams<RemoteOptions>());
  });
  module.def("holds_secret",
             [](nb::handle name) { return HoldsSecret(ToPath(name)); });
  module.def("unsigned_name", [](nb::handle name) {
    return FromText(UnsignedName(ToPath(name)));
  });
  module.def("redacted",
             [](nb::handle name) { return FromText(Redacted(ToPath(name))); });
}

}  // namespace headrace::python
