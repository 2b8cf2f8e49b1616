#include "headrace/tests/support/archives.h"

#include <libdeflate.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace headrace::test {

std::string Little(uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i, value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

std::string Big(uint64_t value, int size) {
  std::string bytes = Little(value, size);
  std::ranges::reverse(bytes);
  return bytes;
}

std::string Gzip(std::string_view bytes) {
  libdeflate_compressor* packer = libdeflate_alloc_compressor(1);
  std::string packed(libdeflate_gzip_compress_bound(packer, bytes.size()),
                     '\0');
  packed.resize(libdeflate_gzip_compress(packer, bytes.data(), bytes.size(),
                                         packed.data(), packed.size()));
  libdeflate_free_compressor(packer);
  return packed;
}

std::string TarEntry(std::string_view name, std::string_view body, char type,
                     std::string_view link) {
  std::string header(512, '\0');
  const auto put = [&](size_t at, std::string_view text) {
    header.replace(at, text.size(), text);
  };
  put(0, name);
  put(100, "0000644");
  put(124, absl::StrFormat("%011o", body.size()));
  put(148, "        ");
  header[156] = type;
  put(157, link);
  put(257, "ustar");
  put(263, "00");
  unsigned sum = 0;
  for (const uint8_t byte : header) sum += byte;
  put(148, absl::StrFormat("%06o%c", sum, 0));
  return absl::StrCat(header, body, std::string(-body.size() % 512, '\0'));
}

std::string Tar(const Members& members) {
  std::string archive;
  for (const auto& [name, body] : members) {
    if (name.size() > 100)
      archive += TarEntry("././@LongLink", name + '\0', 'L');
    archive += TarEntry(name.substr(0, 100), body);
  }
  return archive + std::string(1024, '\0');
}

std::string Zip(const Members& members, ZipStyle style) {
  const bool wide = style == ZipStyle::kZip64,
             stored = style == ZipStyle::kStored;
  const auto narrow = [&](uint64_t value) {
    return Little(wide ? ~uint64_t{0} : value, 4);
  };
  std::string archive, directory;
  for (const auto& [name, body] : members) {
    // Gzip is a header of 10 bytes, the blocks, the checksum and the size.
    const std::string gzip = Gzip(body);
    const std::string packed =
        stored ? body : gzip.substr(10, gzip.size() - 18);
    const std::string extra =
        !wide
            ? ""
            : absl::StrCat(Little(1, 2), Little(24, 2), Little(body.size(), 8),
                           Little(packed.size(), 8), Little(archive.size(), 8));
    const std::string shared = absl::StrCat(
        Little(45, 4), Little(stored ? 0 : 8, 6),
        gzip.substr(gzip.size() - 8, 4), narrow(packed.size()),
        narrow(body.size()), Little(name.size(), 2), Little(extra.size(), 2));
    absl::StrAppend(&directory, "PK\1\2", Little(45, 2), shared, Little(0, 10),
                    narrow(archive.size()), name, extra);
    absl::StrAppend(&archive, "PK\3\4", shared, name, extra, packed);
  }
  const size_t start = archive.size(), count = members.size();
  archive += directory;
  if (wide) {
    absl::StrAppend(&archive, "PK\6\6", Little(44, 8), Little(45, 2),
                    Little(45, 10), Little(count, 8), Little(count, 8),
                    Little(directory.size(), 8), Little(start, 8), "PK\6\7",
                    Little(0, 4), Little(archive.size(), 8), Little(1, 4));
  }
  return absl::StrCat(archive, "PK\5\6", Little(0, 4), Little(count, 2),
                      Little(count, 2), narrow(directory.size()), narrow(start),
                      Little(0, 2));
}

}  // namespace headrace::test
