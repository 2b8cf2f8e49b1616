#include "headrace/datasets/readers/numpy/numpy.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/codecs/archive/stored_file.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/roles.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"
#include "nlohmann/json.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;

// Files by their names without the ending. None is read until it is wanted.
class Archive {
 public:
  Archive(const std::string& path, const NumpyOptions& options,
          const char* kind)
      : name_(Printable(Redacted(path))),
        options_(options),
        info_{.kind = kind, .dtype = options.dtype} {}

  void Add(std::string name, StoredFile file) {
    arrays_.emplace(std::move(name), std::move(file));
  }
  void AddText(std::string name, StoredFile file) {
    texts_.emplace(std::move(name), std::move(file));
  }

  absl::StatusOr<DatasetPtr> Open() && {
    if (options_.data || options_.labels)
      return Pair(options_.data.value_or("data"),
                  options_.labels.value_or("labels"));
    const std::string& mode = options_.mode;
    for (const auto& [data, labels] :
         {std::pair(mode + "_images", mode + "_labels"),
          std::pair("x_" + mode, "y_" + mode)}) {
      if (!arrays_.contains(data)) continue;
      info_.split = mode;
      return Pair(data, labels);
    }
    if (mode != "train") return Missing(mode + "_images or x_" + mode);
    const bool is_pair = arrays_.size() + texts_.size() == 2 &&
                         arrays_.contains("data") && arrays_.contains("labels");
    return is_pair ? Pair("data", "labels") : Fields();
  }

 private:
  absl::Status Missing(const std::string& name) const {
    return InvalidArgument(
        name_, ": it has no array ", Printable(name), ", only ",
        absl::StrJoin(arrays_, ", ", [](std::string* out, const auto& array) {
          *out += Quoted(array.first);
        }));
  }

  absl::StatusOr<Tensor> Read(const std::string& name) const {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) return Missing(name);
    ABSL_ASSIGN_OR_RETURN(const InputFile file, found->second.Open());
    return ReadNpy(file);
  }

  // As [N,C,H,W], if it has four axes.
  Tensor Planar(const Tensor& x) const {
    if (x.rank() != 4) return x;
    const Shape& shape = x.shape();
    const Strides& strides = x.strides();
    if (!options_.channels_last.value_or(shape[3] <= 4 && shape[1] > 4))
      return x;
    return x.View({shape[0], shape[3], shape[1], shape[2]},
                  {strides[0], strides[3], strides[1], strides[2]});
  }

  absl::StatusOr<DatasetPtr> Pair(const std::string& data_name,
                                  const std::string& labels_name) {
    ABSL_ASSIGN_OR_RETURN(Tensor data, Read(data_name));
    ABSL_ASSIGN_OR_RETURN(Tensor labels, Read(labels_name));
    // A split's images are grey if they have no axis of channels, and its
    // classes may stand in a column.
    if (!info_.split.empty() && data.rank() == 3)
      data = data.View(
          {data.shape()[0], 1, data.shape()[1], data.shape()[2]},
          {data.strides()[0], 0, data.strides()[1], data.strides()[2]});
    else
      data = Planar(data);
    if (labels.rank() == 2 && labels.shape()[1] == 1 &&
        IsInteger(labels.dtype()))
      labels = labels.View({labels.shape()[0]}, {labels.strides()[0]});
    absl::StatusOr<DatasetPtr> dataset =
        MakeArrayDataset(std::move(data), std::move(labels), std::move(info_));
    return dataset.ok() ? dataset : WithContext(dataset.status(), name_);
  }

  absl::StatusOr<ArrayRows> RowsOf(const std::string& name,
                                   const Tensor& values) const {
    if (!arrays_.contains(name + ".offsets")) return ArrayRows(values);
    ABSL_ASSIGN_OR_RETURN(const Tensor offsets, Read(name + ".offsets"));
    if (offsets.dtype() != DType::kInt64 || offsets.rank() != 1)
      return DataLoss("its offsets are ", Describe(offsets));
    const absl::Span<const int64_t> all = offsets.values<int64_t>();
    return ArrayRows(
        values, std::make_shared<std::vector<int64_t>>(all.begin(), all.end()));
  }

  static absl::StatusOr<FieldSourcePtr> TextOf(const StoredFile& stored) {
    ABSL_ASSIGN_OR_RETURN(const InputFile file, stored.Open());
    ABSL_ASSIGN_OR_RETURN(const Tensor bytes, file.ReadAll());
    const auto rows = nlohmann::json::parse(AsText(bytes), nullptr,
                                            /*allow_exceptions=*/false);
    const absl::Status wrong = DataLoss(
        stored.name(), ": expected a list of strings, or of lists of them");
    if (!rows.is_array()) return wrong;
    const bool has_lists = !rows.empty() && rows[0].is_array();
    std::vector<std::string> texts;
    std::vector<int64_t> offsets = {0};
    for (const nlohmann::json& row : rows) {
      if (has_lists ? !row.is_array() : !row.is_string()) return wrong;
      for (const nlohmann::json& text : row) {  // A string is its own one item.
        if (!text.is_string()) return wrong;
        texts.push_back(text.get<std::string>());
      }
      offsets.push_back(std::ssize(texts));
    }
    return has_lists ? TextSource(std::move(texts), std::move(offsets))
                     : TextSource(std::move(texts));
  }

  absl::StatusOr<DatasetPtr> Fields() {
    std::vector<internal::RoleClue> clues;
    std::vector<Tensor> values;
    for (const auto& [name, file] : arrays_) {
      if (name.ends_with(".offsets") &&
          arrays_.contains(std::string(absl::StripSuffix(name, ".offsets"))))
        continue;
      ABSL_ASSIGN_OR_RETURN(values.emplace_back(), Read(name));
      Shape shape = values.back().shape();
      if (!arrays_.contains(name + ".offsets") && !shape.empty())
        shape.erase(shape.begin());
      clues.push_back({name, shape.size() == 3 ? Role::kImage : Role::kArray,
                       values.back().dtype(), shape});
    }
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<FieldInfo> roles,
        internal::FindRoles(clues, options_.roles, options_.strict_roles));
    std::vector<NamedSource> fields;
    for (size_t i = 0; i < roles.size(); ++i) {
      const FieldInfo& field = roles[i];
      const bool is_image = field.role == Role::kImage;
      absl::StatusOr<ArrayRows> rows =
          RowsOf(field.name, is_image ? Planar(values[i]) : values[i]);
      const absl::StatusOr<FieldSourcePtr> source =
          !rows.ok() ? rows.status()
          : is_image ? ImageSource(*std::move(rows), AxisOrder::kChannelsFirst)
                     : ArraySource(*std::move(rows), field);
      ABSL_RETURN_IF_ERROR(WithContext(
          source.status(), absl::StrCat(name_, ": ", Quoted(field.name))));
      fields.insert(
          is_image ? std::ranges::find_if(fields,
                                          [](const NamedSource& other) {
                                            return other.source->info().role !=
                                                   Role::kImage;
                                          })
                   : fields.end(),
          {field.name, *source});
    }
    for (const auto& [name, file] : texts_) {
      ABSL_ASSIGN_OR_RETURN(FieldSourcePtr source, TextOf(file));
      fields.push_back({name, std::move(source)});
    }
    absl::StatusOr<DatasetPtr> dataset =
        MakeFieldDataset(std::move(fields), std::move(info_));
    return dataset.ok() ? dataset : WithContext(dataset.status(), name_);
  }

  const std::string name_;
  const NumpyOptions& options_;
  DatasetInfo info_;
  std::map<std::string, StoredFile> arrays_, texts_;
};

}  // namespace

absl::StatusOr<DatasetPtr> OpenNpy(const std::string& path,
                                   const NumpyOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  const fs::path given = ExpandHome(path);
  Archive archive(path, options, "npy");
  std::error_code error;
  if (!fs::is_directory(given, error)) {
    ABSL_ASSIGN_OR_RETURN(StoredFile data,
                          StoredFile::At(given, options.remote));
    archive.Add("data", std::move(data));
    const std::string name = ExpandHome(options.labels.value_or("labels.npy"));
    const fs::path unsigned_path =
        IsUrl(path) ? path.substr(0, path.size() - SplitUrl(path).query.size())
                    : given.native();
    const std::string beside =
        IsUrl(name) ? name : (unsigned_path.parent_path() / name).native();
    // A URL's signature does not cover the file beside it.
    const bool may_be_beside =
        IsUrl(path) ? unsigned_path == path : Exists(beside);
    if (options.labels ||
        (unsigned_path.filename() == "data.npy" && may_be_beside)) {
      absl::StatusOr<StoredFile> labels =
          StoredFile::At(beside, options.remote);
      if (labels.ok()) {
        archive.Add(options.labels.value_or("labels"), *std::move(labels));
      } else if (options.labels || !absl::IsNotFound(labels.status())) {
        return labels.status();
      }
    }
    return std::move(archive).Open();
  }
  for (fs::directory_iterator entry(given, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& file = entry->path();
    if (IsLitter(file.filename().native())) continue;
    // `export` writes a name's other characters with percent signs.
    if (file.extension() == ".npy")
      archive.Add(UrlDecoded(file.stem().native()), StoredFile(file));
    if (file.extension() == ".json")
      archive.AddText(UrlDecoded(file.stem().native()), StoredFile(file));
  }
  if (error) return FileError(path, "list", error.value());
  return std::move(archive).Open();
}

absl::StatusOr<DatasetPtr> OpenNpz(const std::string& path,
                                   const NumpyOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ABSL_ASSIGN_OR_RETURN(const StoredFile file,
                        StoredFile::At(path, options.remote));
  ABSL_ASSIGN_OR_RETURN(std::vector<StoredFile> members, file.Members());
  Archive archive(path, options, "npz");
  for (StoredFile& member : members) {
    if (std::string_view name = member.base_name();
        absl::ConsumeSuffix(&name, ".npy")) {
      std::string key(name);
      archive.Add(std::move(key), std::move(member));
    }
  }
  return std::move(archive).Open();
}

Reader NpyReader() {
  return MakeReader<NumpyOptions, OpenNpy>(
      "npy", "An array of NumPy's, or a folder of them such as export writes.");
}

Reader NpzReader() {
  return MakeReader<NumpyOptions, OpenNpz>(
      "npz", "An archive of NumPy's arrays, such as MedMNIST's.");
}

}  // namespace headrace
