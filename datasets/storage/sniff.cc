#include "headrace/datasets/storage/sniff.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace headrace {
namespace {

using enum Content;
using std::string_view_literals::operator""sv;

struct Signature {
  std::string_view bytes;
  Sniffed meaning;
  size_t offset = 0;
};

// Tar is tested first: it starts with a member's name, which could match any
// other signature.
constexpr Signature kSignatures[] = {
    {"ustar\0"sv, {kTar, "a tar archive"}, 257},
    {"ustar  \0"sv, {kTar, "a tar archive"}, 257},
    {"\x1f\x8b\x08", {kGzip, "gzip-compressed data"}},
    {"PK\3\4", {kZip, "a zip archive"}},
    {"PK\5\6", {kZip, "an empty zip archive"}},
    {"\3757zXZ\0"sv, {kOtherCompression, "xz-compressed data"}},
    {"\x28\xb5\x2f\xfd", {kOtherCompression, "zstd-compressed data"}},
    {"1AY&SY", {kOtherCompression, "bzip2-compressed data"}, 4},
    {"\x04\x22\x4d\x18", {kOtherCompression, "lz4-compressed data"}},
    {"\x5d\0\0"sv, {kOtherCompression, "lzma-compressed data"}},
    {"LZIP\1", {kOtherCompression, "lzip-compressed data"}},
    {"\x1f\x9d", {kOtherCompression, "data packed by compress (.Z)"}},
    {"7z\xbc\xaf\x27\x1c", {kOtherCompression, "a 7z archive"}},
    {"Rar!\x1a\x07", {kOtherCompression, "a RAR archive"}},
    {"version https://git-lfs.", {kLfsPointer, "a Git LFS pointer"}},
    {"\xff\xd8\xff", {kImage, "a JPEG image"}},
    {"\x89PNG", {kImage, "a PNG image"}},
    {"GIF87a", {kImage, "a GIF image"}},
    {"GIF89a", {kImage, "a GIF image"}},
    {"WEBPVP8", {kImage, "a WebP image"}, 8},
    {"II*\0"sv, {kImage, "a TIFF image"}},
    {"MM\0*"sv, {kImage, "a TIFF image"}},
    {"ftyphei", {kImage, "a HEIC image"}, 4},
    {"ftypmif1", {kImage, "a HEIC image"}, 4},
    {"ftypavif", {kImage, "an AVIF image"}, 4},
    {"ftypavis", {kImage, "an AVIF image"}, 4},
    {"II+\0"sv, {kImage, "a TIFF image"}},
    {"MM\0+"sv, {kImage, "a TIFF image"}},
    {"\x0cjP  \r\n", {kImage, "a JPEG 2000 image"}, 3},
    {"\xff\x4f\xff\x51", {kImage, "a JPEG 2000 image"}},
    {"\x0cJXL \r\n", {kImage, "a JPEG XL image"}, 3},
    {"\xff\x0a", {kImage, "a JPEG XL image"}},
    {"8BPS\0"sv, {kImage, "a Photoshop image"}},
    {"qoif\0"sv, {kImage, "a QOI image"}},
    {"\x76\x2f\x31\x01", {kImage, "an OpenEXR image"}},
    {"DICM\2\0"sv, {kImage, "a DICOM image"}, 128},
    {"\x93NUMPY", {kNpy, "a NumPy .npy file"}},
    {"%PDF-", {kOtherFormat, "a PDF document"}},
    {"PAR1\x15",
     {kOtherFormat, "a Parquet file, for Python's hr.datasets.Parquet"}},
    {"ARROW1\0"sv, {kOtherFormat, "an Arrow file"}},
    {"\x89HDF", {kOtherFormat, "an HDF5 file"}},
    {"MATLAB 5.0", {kOtherFormat, "a MATLAB file"}},
    {"SQLite format 3\0"sv, {kOtherFormat, "an SQLite database"}},
    {"\xd0\xcf\x11\xe0", {kOtherFormat, "an Excel or Word file"}},
    {"\0\5\x16\7"sv, {kOtherFormat, "a macOS resource fork"}},
    {"\xff\xfe", {kText, "UTF-16 text"}},
    {"\xfe\xff", {kText, "UTF-16 text"}},
};

bool IsWebPage(std::string_view head) {
  head = absl::StripLeadingAsciiWhitespace(
      absl::StripPrefix(head, "\xef\xbb\xbf"));
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{
          "<!doctype", "<html", "<head", "<body", "<title", "<meta", "<script",
          "<h1", "<!--", "<?xml", "<error"},
      [&](std::string_view tag) {
        return absl::StartsWithIgnoreCase(head, tag);
      });
}

bool IsIdx(std::string_view head) {
  return head.size() >= 4 && head.starts_with("\0\0"sv) &&
         absl::StrContains("\x08\x09\x0b\x0c\x0d\x0e", head[2]) &&
         head[3] >= 1 && head[3] <= 8;
}

bool IsControl(unsigned char c) {
  constexpr char kDosEndOfFile = 0x1a;
  return c < 0x20 && !absl::ascii_isspace(c) && c != kDosEndOfFile;
}

}  // namespace

Sniffed Sniff(std::string_view head) {
  head = head.substr(0, kSniffBytes);
  if (head.empty()) return {kEmpty, "an empty file"};
  for (const auto& [bytes, meaning, offset] : kSignatures) {
    if (offset < head.size() && head.substr(offset).starts_with(bytes))
      return meaning;
  }
  if (IsWebPage(head)) return {kWebPage, "a web page"};
  if (IsIdx(head)) return {kIdx, "an IDX file"};
  if (head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5)
    return {kPickle, "a Python pickle"};
  if (head.find_first_not_of('\0') == std::string_view::npos)
    return {kBinary, "zero bytes"};
  if (std::ranges::none_of(head, IsControl)) return {kText, "text"};
  // Text may start as these do.
  if (head.starts_with("BM")) return {kImage, "a BMP image"};
  if (head.size() > 2 && head[0] == 'P' && head[1] >= '4' && head[1] <= '7' &&
      absl::ascii_isspace(head[2]))
    return {kImage, "a PNM image"};
  return {kBinary, "unknown binary data"};
}

absl::Status WrongContent(std::string_view name, std::string_view expected,
                          std::string_view head) {
  const Sniffed found = Sniff(head);
  std::string remedy;
  if (found.content == kOtherCompression)
    remedy = "; unpack it first: only plain, gzip and zip files are read";
  if (found.content == kWebPage)
    remedy = "; the download failed, so fetch it again";
  if (found.content == kLfsPointer)
    remedy = "; `git lfs pull` fetches the file";
  if (found.content == kText)
    remedy =
        absl::StrCat(": ", Quoted(head.substr(0, head.find_first_of("\r\n"))));
  return DataLoss(name, ": expected ", expected, ", found ", found.description,
                  remedy);
}

}  // namespace headrace
