#include "headrace/datasets/readers/source.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "headrace/core/fork.h"
#include "headrace/datasets/download/catalog.h"
#include "headrace/datasets/readers/annotations/coco.h"
#include "headrace/datasets/readers/annotations/segmentation.h"
#include "headrace/datasets/readers/cifar.h"
#include "headrace/datasets/readers/csv.h"
#include "headrace/datasets/readers/discovery/recognize.h"
#include "headrace/datasets/readers/mnist.h"
#include "headrace/datasets/readers/numpy/numpy.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/readers/uci_housing.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

std::vector<Reader> BuiltInReaders() {
  return {
      Cifar10Reader(),      Cifar100Reader(),  CocoReader(),
      CsvReader(),          EmnistReader(),    FashionMnistReader(),
      ImageFolderReader(),  KmnistReader(),    ManifestReader(),
      MnistReader(),        NpyReader(),       NpzReader(),
      SegmentationReader(), TarShardsReader(), UciHousingReader(),
  };
}

// A URL is known by its ending alone.
std::string KindOfUrl(std::string_view url) {
  const std::string_view path = absl::StripSuffix(SplitUrl(url).path, ".gz");
  if (path.ends_with(".csv") || path.ends_with(".tsv")) return "csv";
  return path.ends_with(".npy")   ? "npy"
         : path.ends_with(".npz") ? "npz"
                                  : "tar";
}

bool TakesAll(const Reader& reader, const Args& args) {
  const std::vector<ParamDoc> params = reader.describe_params();
  return std::ranges::all_of(args, [&](const auto& arg) {
    return std::ranges::find(params, arg.first, &ParamDoc::name) !=
           params.end();
  });
}

absl::StatusOr<Recognized> Identify(const std::string& source) {
  if (source.empty()) return InvalidArgument("the source is empty");
  if (IsUrl(source)) return Recognized{KindOfUrl(source), source};
  const size_t colon = source.find(':');
  const std::string kind = source.substr(0, colon);
  const absl::StatusOr<const RemoteDataset*> known =
      RemoteDatasets().Find(kind);
  if (colon != std::string::npos) {
    const bool is_kind = Readers().Find(kind).ok();
    if (!is_kind && (Exists(source) || absl::StrContains(kind, '/') ||
                     source.find("::") == colon))
      return Recognize(source);
    if (!known.ok() || colon + 1 < source.size())
      return Recognized{kind, source.substr(colon + 1)};
  }
  if (!known.ok()) return Recognize(source);

  const absl::StatusOr<std::string> cached = FindInCache(**known);
  if (colon == std::string::npos && Exists(source)) {
    if (std::error_code ignored;
        !cached.ok() || std::filesystem::equivalent(source, *cached, ignored))
      return Recognized{kind, source};
    return InvalidArgument(kind, " is both here and in the cache; give ./",
                           kind, " or ", kind, ":", Printable(*cached));
  }
  if (!cached.ok()) return cached.status();
  return Recognized{kind, *cached};
}

}  // namespace

Registry<Reader>& Readers() {
  return internal::MakeOnce(
      [] { return Registry<Reader>("kind", BuiltInReaders()); });
}

absl::StatusOr<DatasetPtr> OpenSource(std::string_view source,
                                      const Args& args) {
  ABSL_ASSIGN_OR_RETURN(const Recognized found, Identify(ExpandHome(source)));
  ABSL_ASSIGN_OR_RETURN(const Reader* reader, Readers().Find(found.kind));
  absl::StatusOr<DatasetPtr> dataset =
      reader->open(ExpandHome(found.path), args);
  if (dataset.ok() || TakesAll(*reader, args)) return dataset;
  // The user may not know which reader was chosen.
  return WithContext(dataset.status(), reader->name);
}

}  // namespace headrace
