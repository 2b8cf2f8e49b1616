#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/table_columns.h"
#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/datasets/readers/photos/class_labels.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/storage/listed_paths.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

using Cells = std::vector<std::string>;

// The columns that a manifest uses, as text.
struct Manifest {
  absl::Status Fault(size_t row, std::string_view what) const {
    return DataLoss(name, ": line ", lines[row], ": ", what);
  }

  std::string name;
  csv::Layout layout;
  bool header_is_a_guess = false;
  std::vector<int64_t> lines;
  Cells files;
  std::vector<Cells> labels;  // By column.
};

// A table of words alone does not show whether it has a header. Names of
// columns among the options do, and so does an image's name in the first row.
std::optional<bool> HasHeader(const StoredFile& stored, CsvFormat format,
                              const Cells& wanted) {
  if (format.header) return format.header;
  if (!wanted.empty()) return true;
  format.header = true;
  const auto file = csv::TableFile::Open(stored, format);
  if (file.ok() && HasImageExtension(file->layout().names[0])) return false;
  return std::nullopt;
}

absl::StatusOr<Manifest> ReadManifest(const std::string& path,
                                      const ManifestOptions& options) {
  Cells wanted = options.label.value_or(Cells());
  if (options.image) wanted.push_back(*options.image);
  CsvFormat format = options.format;
  ABSL_ASSIGN_OR_RETURN(const StoredFile stored,
                        StoredFile::At(path, options.photos.remote));
  format.header = HasHeader(stored, format, wanted);
  ABSL_ASSIGN_OR_RETURN(const csv::TableFile file,
                        csv::TableFile::Open(stored, format, wanted));
  const csv::Layout& layout = file.layout();
  const TableColumns columns(file);
  const auto find = [&](std::string_view option, const Cells& names) {
    const std::vector<Column> asked(names.begin(), names.end());
    absl::StatusOr<std::vector<int64_t>> found = columns.Find(option, asked);
    if (!found.ok()) found = WithContext(found.status(), file.name());
    return found;
  };
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> labels,
                        find("label", options.label.value_or(Cells())));
  int64_t image = 0;
  if (options.image) {
    ABSL_ASSIGN_OR_RETURN(const auto found, find("image", {*options.image}));
    image = found[0];
  }

  Manifest manifest = {file.name(), layout,
                       !format.header && layout.header_line > 0};
  manifest.labels.resize(labels.size());
  ABSL_RETURN_IF_ERROR(file.ReadText([&](int64_t line,
                                         const Cells& cells) -> absl::Status {
    // A row without any cell names no image, and so is no sample.
    if (std::ranges::all_of(cells, &std::string_view::empty, csv::Trim))
      return absl::OkStatus();
    manifest.lines.push_back(line);
    const auto take = [&](int64_t column, Cells& texts) {
      const std::string& text = texts.emplace_back(csv::Trim(cells[column]));
      return IsUtf8(text)
                 ? absl::OkStatus()
                 : manifest.Fault(texts.size() - 1, file.WrongEncoding(text));
    };
    for (size_t i = 0; i < labels.size(); ++i)
      ABSL_RETURN_IF_ERROR(take(labels[i], manifest.labels[i]));
    return take(image, manifest.files);
  }));
  if (manifest.files.empty()) return DataLoss(file.name(), ": it has no rows");
  return manifest;
}

// Competitions often leave out the extension. The folder is listed only then.
absl::StatusOr<Cells> FindFiles(const Manifest& manifest,
                                const std::string& root,
                                const ManifestOptions& options) {
  const std::optional<std::string>& suffix = options.suffix;
  std::multimap<std::string, std::string, std::less<>> by_stem;
  // A web server cannot be listed, so a name there is taken as it is.
  const auto is_whole = [&root](const std::string& name) {
    return HasImageExtension(name) || IsUrl(name) || root.starts_with("http");
  };
  if (!suffix && !std::ranges::all_of(manifest.files, is_whole)) {
    ABSL_ASSIGN_OR_RETURN(
        const auto lister,
        internal::FolderLister::Create({root}, {}, options.photos.remote));
    ABSL_ASSIGN_OR_RETURN(const Cells images, lister.ListImages(root));
    for (const std::string& image : images)
      by_stem.emplace(internal::StemOf(image), image);
  }
  if (const std::string& top = manifest.layout.names[0];
      manifest.header_is_a_guess &&
      (by_stem.contains(top) || (suffix && Exists(root + top + *suffix)))) {
    return DataLoss(manifest.name, ": line ", manifest.layout.header_line, ": ",
                    Quoted(top),
                    " may name a column or an image; set header=False "
                    "if it is an image, or else header=True");
  }
  internal::ListedPaths listed(root);
  Cells paths;
  for (const std::string& name : manifest.files) {
    std::string file = WithEnding(name, suffix.value_or(""));
    if (!suffix && !is_whole(name)) {
      const std::string stem = by_stem.contains(name)
                                   ? name
                                   : absl::StrReplaceAll(name, {{"\\", "/"}});
      const size_t count = by_stem.count(stem);
      if (count != 1) {
        return manifest.Fault(
            paths.size(),
            absl::StrCat(Printable(root), " has ",
                         count == 0 ? "no" : "several", " images named ",
                         Quoted(name), "; set image, root or suffix"));
      }
      file = by_stem.find(stem)->second;
    }
    absl::StatusOr<std::string> path = IsUrl(file) ? file : listed.Find(file);
    if (!path.ok())
      return manifest.Fault(paths.size(), path.status().message());
    paths.push_back(*std::move(path));
  }
  return paths;
}

absl::StatusOr<Tensor> AsNumbers(const Manifest& manifest) {
  const int64_t rows = std::ssize(manifest.files),
                columns = std::ssize(manifest.labels);
  std::vector<float> values;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Cells& column : manifest.labels) {
      const auto number = csv::ParseNumber(column[row], manifest.layout.point);
      if (!number)
        return manifest.Fault(row, Quoted(column[row]) + " is no number");
      if (!manifest.layout.point_is_sure &&
          absl::StrContains(column[row], ',') &&
          csv::ParseNumber(column[row], ','))
        return manifest.Fault(row, csv::BothWays(column[row]));
      values.push_back(static_cast<float>(*number));
    }
  }
  return Tensor::FromValues<float>(
      columns == 1 ? Shape{rows} : Shape{rows, columns}, values);
}

std::optional<std::vector<int64_t>> AsIntegers(const Cells& cells) {
  std::vector<int64_t> values(cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (!absl::SimpleAtoi(cells[row], &values[row])) return std::nullopt;
  }
  return values;
}

std::vector<std::string_view> WordsOf(
    std::string_view cell, const std::optional<std::string>& separator) {
  if (!separator) return {cell};
  std::vector<std::string_view> words =
      absl::StrSplit(cell, *separator, absl::SkipWhitespace());
  std::ranges::transform(words, words.begin(), csv::Trim);
  return words;
}

// Sorted as numbers if all are integers.
Cells FindClasses(const Cells& cells,
                  const std::optional<std::string>& separator) {
  std::set<std::string_view> words;
  for (const std::string& cell : cells)
    std::ranges::copy(WordsOf(cell, separator),
                      std::inserter(words, words.end()));
  Cells classes(words.begin(), words.end());
  if (AsIntegers(classes)) {
    std::ranges::stable_sort(
        classes, {}, [](const std::string& word) { return std::stoll(word); });
  }
  return classes;
}

absl::StatusOr<Tensor> AsClasses(const Manifest& manifest, const Cells& classes,
                                 const std::optional<std::string>& separator) {
  ABSL_ASSIGN_OR_RETURN(const auto labels, internal::LabelsByName(classes));
  const Cells& cells = manifest.labels[0];
  const int64_t rows = std::ssize(cells), width = std::ssize(classes);
  ABSL_ASSIGN_OR_RETURN(
      Tensor out, separator ? Tensor::Allocate(DType::kFloat32, {rows, width})
                            : Tensor::Allocate(DType::kInt64, {rows}));
  std::fill_n(out.mutable_data(), out.byte_size(), std::byte{0});
  for (int64_t row = 0; row < rows; ++row) {
    for (const std::string_view word : WordsOf(cells[row], separator)) {
      const auto found = labels.find(word);
      if (word.empty()) return manifest.Fault(row, "the label is missing");
      if (found == labels.end())
        return manifest.Fault(row, Quoted(word) + " is not one of classes");
      if (separator) {
        out.mutable_values<float>()[row * width + found->second] = 1;
      } else {
        out.mutable_values<int64_t>()[row] = found->second;
      }
    }
  }
  return out;
}

absl::StatusOr<Tensor> LabelsOf(const Manifest& manifest,
                                const ManifestOptions& options,
                                Cells& classes) {
  const Cells& cells = manifest.labels[0];
  if (!options.classes && !options.separator) {
    if (manifest.labels.size() > 1) return AsNumbers(manifest);
    if (const auto integers = AsIntegers(cells))
      return Tensor::FromValues<int64_t>({std::ssize(cells)}, *integers);
    // A gap among numbers must not turn them all into classes.
    if (2 * std::ranges::count_if(cells, csv::IsNumber) > std::ssize(cells))
      return AsNumbers(manifest);
  }
  classes = options.classes.value_or(FindClasses(cells, options.separator));
  return AsClasses(manifest, classes, options.separator);
}

// A URL's query belongs to its file alone, as a signature does.
std::string FolderOf(std::string_view file) {
  if (IsUrl(file)) file.remove_suffix(SplitUrl(file).query.size());
  return std::string(file.substr(0, file.rfind('/') + 1));
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenManifest(const std::string& csv,
                                        const ManifestOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.separator == "") return InvalidArgument("separator is empty");
  ABSL_ASSIGN_OR_RETURN(const Manifest manifest, ReadManifest(csv, options));
  if ((options.classes || options.separator) && manifest.labels.size() != 1)
    return InvalidArgument("classes and separator need one label column");
  const std::string root =
      internal::AsFolder(options.root.value_or(FolderOf(csv)));
  ABSL_ASSIGN_OR_RETURN(const Cells paths, FindFiles(manifest, root, options));
  DatasetInfo info = {.kind = "manifest"};
  std::optional<Tensor> labels;
  if (!manifest.labels.empty()) {
    ABSL_ASSIGN_OR_RETURN(labels, LabelsOf(manifest, options, info.classes));
  }
  return OpenImageFiles(paths, std::move(labels), options.photos,
                        std::move(info));
}

Reader ManifestReader() {
  return MakeReader<ManifestOptions, OpenManifest>(
      "manifest", "Images that a CSV table names, with their labels.");
}

}  // namespace headrace
