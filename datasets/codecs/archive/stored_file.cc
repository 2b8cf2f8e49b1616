#include "headrace/datasets/codecs/archive/stored_file.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

std::string_view BaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

bool IsLitterMember(std::string_view path) {
  const std::vector<std::string_view> names = absl::StrSplit(path, '/');
  // An archive made from a hidden folder is still data.
  return std::ranges::any_of(names, [](std::string_view name) {
    return name.starts_with('.') ? name.starts_with("._") || name == ".DS_Store"
                                 : IsLitter(name);
  });
}

absl::StatusOr<Content> ContentOf(const InputFile& file) {
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head(kSniffBytes));
  return Sniff(head).content;
}

absl::StatusOr<bool> IsCompressed(const InputFile& file) {
  ABSL_ASSIGN_OR_RETURN(const Content content, ContentOf(file));
  return content == Content::kGzip || content == Content::kZip;
}

}  // namespace

StoredFile::StoredFile(const std::string& path)
    : name_(Printable(path)), path_(path) {}

StoredFile::StoredFile(InputFile file)
    : name_(file.name()), file_(std::move(file)) {}

StoredFile::StoredFile(InputFile archive, ZipMember member)
    : name_(absl::StrCat(archive.name(), "/", Printable(member.name))),
      file_(std::move(archive)),
      member_(std::move(member)) {}

absl::StatusOr<StoredFile> StoredFile::At(const std::string& name,
                                          const RemoteOptions& remote) {
  if (!IsUrl(name)) return StoredFile(name);
  ABSL_ASSIGN_OR_RETURN(InputFile file, internal::OpenFileOrUrl(name, remote));
  return StoredFile(std::move(file));
}

std::string_view StoredFile::base_name() const { return BaseName(name_); }

absl::StatusOr<InputFile> StoredFile::Container() const {
  if (file_) return *file_;
  return InputFile::Open(path_);
}

absl::Status StoredFile::TooManyWrappings() const {
  return DataLoss(name_, ": it is compressed more than ", kMaxWrappings,
                  " times over, which is the limit");
}

absl::StatusOr<std::vector<StoredFile>> StoredFile::ZipMembers(
    const InputFile& archive) {
  ABSL_ASSIGN_OR_RETURN(std::vector<ZipMember> index, IndexZip(archive));
  std::vector<StoredFile> members;
  for (ZipMember& member : index) {
    if (member.name == "xl/workbook.xml")
      return DataLoss(archive.name(),
                      ": an Excel workbook is not read; save its sheet as CSV");
    if (!IsLitterMember(member.name))
      members.push_back({archive, std::move(member)});
  }
  return members;
}

absl::StatusOr<std::optional<StoredFile>> StoredFile::SoleMember(
    const InputFile& file) {
  ABSL_ASSIGN_OR_RETURN(const Content content, ContentOf(file));
  if (content != Content::kZip) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(std::vector<StoredFile> members, ZipMembers(file));
  if (members.size() != 1) return std::nullopt;
  return std::move(members[0]);
}

absl::StatusOr<InputFile> StoredFile::Unzip() const {
  ABSL_ASSIGN_OR_RETURN(const StreamPtr stream,
                        OpenZipMember(*file_, *member_));
  absl::StatusOr<Tensor> bytes = AllocateBytes(member_->size);
  if (!bytes.ok()) return WithContext(bytes.status(), name_);
  ABSL_RETURN_IF_ERROR(
      stream
          ->Read(reinterpret_cast<char*>(bytes->mutable_data()), member_->size)
          .status());
  return InputFile(name_, *std::move(bytes));
}

absl::StatusOr<StreamPtr> StoredFile::Stream() const {
  ABSL_ASSIGN_OR_RETURN(const InputFile file, Container());
  ABSL_ASSIGN_OR_RETURN(const int64_t limit, InflatedLimit(file.size()));
  std::optional<ZipMember> member = member_;
  if (!member) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<StoredFile> sole,
                          SoleMember(file));
    if (sole) member = sole->member_;
  }
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream,
                        member ? OpenZipMember(file, *member) : StreamOf(file));
  for (int wrappings = 0; wrappings <= kMaxWrappings; ++wrappings) {
    ABSL_ASSIGN_OR_RETURN(const std::string head, stream->Peek(kSniffBytes));
    if (Sniff(head).content != Content::kGzip) return stream;
    stream = InflateStream(std::move(stream), Framing::kGzip, limit);
  }
  return TooManyWrappings();
}

absl::StatusOr<std::string> StoredFile::Head() const {
  ABSL_ASSIGN_OR_RETURN(const StreamPtr stream, Stream());
  return stream->Peek(kSniffBytes);
}

absl::StatusOr<InputFile> StoredFile::Unwrap(InputFile file,
                                             int64_t limit) const {
  std::optional<StoredFile> zipped;
  if (member_) zipped = *this;
  for (int wrappings = 0; wrappings <= kMaxWrappings; ++wrappings) {
    if (zipped) {
      if (zipped->member_->size > limit) return PastInflatedLimit(name_, limit);
      ABSL_ASSIGN_OR_RETURN(file, std::exchange(zipped, std::nullopt)->Unzip());
    }
    ABSL_ASSIGN_OR_RETURN(const Content content, ContentOf(file));
    if (content == Content::kGzip) {
      ABSL_ASSIGN_OR_RETURN(Tensor inflated, Gunzip(file, limit));
      file = InputFile(file.name(), std::move(inflated));
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(zipped, SoleMember(file));
    if (!zipped) return file;
  }
  return TooManyWrappings();
}

absl::StatusOr<InputFile> StoredFile::Open(
    std::optional<int64_t> stated_size) const {
  ABSL_ASSIGN_OR_RETURN(InputFile file, Container());
  ABSL_ASSIGN_OR_RETURN(const int64_t limit, InflatedLimit(file.size()));
  ABSL_ASSIGN_OR_RETURN(const bool compressed, IsCompressed(file));
  // A smaller file cannot inflate past the limit, so there it is the header
  // that is wrong, and the limit is not the error to report.
  if (compressed && stated_size > limit &&
      file.size() > limit / kDeflatesBestRatio)
    return PastInflatedLimit(name_, limit);
  // Allow more than `stated_size`: an inner wrapping can be larger than the
  // content that it holds.
  constexpr int64_t kSlack = 1 << 20;
  if (!stated_size || *stated_size > limit / 2 - kSlack)
    return Unwrap(std::move(file), limit);
  const int64_t most = 2 * *stated_size + kSlack;
  absl::StatusOr<InputFile> content = Unwrap(std::move(file), most);
  if (content.status() != PastInflatedLimit(name_, most)) return content;
  return DataLoss(name_, ": it holds far more than the ", *stated_size,
                  " bytes that its header states");
}

absl::StatusOr<std::vector<StoredFile>> StoredFile::Members(
    MemberFilter wanted) const {
  ABSL_ASSIGN_OR_RETURN(const StreamPtr stream, Stream());
  ABSL_ASSIGN_OR_RETURN(const std::string head, stream->Peek(kSniffBytes));
  const Content content = Sniff(head).content;
  if (content != Content::kTar && content != Content::kZip)
    return WrongContent(name_, "a tar or zip archive", head);

  ABSL_ASSIGN_OR_RETURN(const InputFile container, Container());
  ABSL_ASSIGN_OR_RETURN(const bool compressed, IsCompressed(container));
  if (content == Content::kTar && compressed) {
    ABSL_ASSIGN_OR_RETURN(const int64_t limit, InflatedLimit(container.size()));
    const auto keeps = [&](std::string_view name) {
      return !IsLitterMember(name) && wanted(name);
    };
    ABSL_ASSIGN_OR_RETURN(const std::vector<InputFile> files,
                          ExtractTar(*stream, keeps, limit));
    return std::vector<StoredFile>(files.begin(), files.end());
  }
  ABSL_ASSIGN_OR_RETURN(const InputFile archive, Open());
  ABSL_ASSIGN_OR_RETURN(const Content inner, ContentOf(archive));
  if (inner == Content::kZip) return ZipMembers(archive);
  ABSL_ASSIGN_OR_RETURN(const std::vector<TarMember> index, IndexTar(archive));
  std::vector<StoredFile> members;
  for (const TarMember& member : index) {
    if (IsLitterMember(member.name)) continue;
    if (member.is_sparse && wanted(member.name))
      return SparseMember(archive.name(), member);
    ABSL_ASSIGN_OR_RETURN(
        InputFile part,
        archive.Part(absl::StrCat(archive.name(), "/", member.name),
                     member.offset, member.size));
    members.emplace_back(std::move(part));
  }
  return members;
}

}  // namespace headrace
