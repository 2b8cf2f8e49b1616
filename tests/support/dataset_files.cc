#include "headrace/tests/support/dataset_files.h"

#include "absl/strings/str_cat.h"
#include "headrace/tests/support/archives.h"

namespace headrace::test {
namespace {

constexpr size_t kImageBytes = 3072;

std::string Text(std::string_view text) {
  return absl::StrCat("U", Little(text.size(), 1), text);
}

}  // namespace

std::string Idx(const std::vector<int64_t>& shape, std::string_view elements,
                char type) {
  std::string file = {0, 0, type, static_cast<char>(shape.size())};
  for (const int64_t size : shape) file += Big(size, 4);
  return file.append(elements);
}

std::string Utf16(std::string_view ascii, bool big_endian) {
  const auto unit = big_endian ? Big : Little;
  std::string text = unit(0xfeff, 2);
  for (const char c : ascii) text += unit(c, 2);
  return text;
}

std::string CifarPixels(int count, int first) {
  std::string pixels(count * kImageBytes, '\0');
  for (char& pixel : pixels) pixel = static_cast<char>(first++ % 251);
  return pixels;
}

std::string CifarRecords(std::string_view labels, std::string_view pixels) {
  std::string file;
  for (size_t i = 0; i < labels.size(); ++i)
    absl::StrAppend(&file, labels.substr(i, 1),
                    pixels.substr(i * kImageBytes, kImageBytes));
  return file;
}

std::string CifarPickle(std::string_view labels, std::string_view pixels) {
  const std::string zero = "K" + Little(0, 1), minus_one = "J\xff\xff\xff\xff";
  const std::string dtype =
      absl::StrCat("cnumpy\ndtype\n", Text("u1"), zero, "K\1\x87R(K\3",
                   Text("|"), "NNN", minus_one, minus_one, zero, "tb");
  const std::string shape =
      absl::StrCat("M", Little(pixels.size() / kImageBytes, 2), "M",
                   Little(kImageBytes, 2), "\x86");
  std::string file = absl::StrCat(
      "\x80\2}q\1(", Text("data"),
      "cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\n", zero, "\x85",
      Text("b"), "\x87R(K\1", shape, dtype, "\x89T", Little(pixels.size(), 4),
      pixels, "tb", Text("labels"), "](");
  for (const char label : labels) file += {'K', label};
  return file + "eu.";
}

}  // namespace headrace::test
