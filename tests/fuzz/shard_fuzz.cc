#include <libdeflate.h>

#include "absl/log/absl_check.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/readers/shards/shard_index.h"
#include "headrace/datasets/readers/shards/shard_pattern.h"
#include "headrace/datasets/storage/aws_config.h"
#include "headrace/datasets/storage/s3_xml.h"
#include "headrace/datasets/storage/url.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"
#include "headrace/tests/support/archives.h"

namespace headrace::fuzz {

// The input is a shard's member names, each with its body after '=', so that no
// tar checksum stands in the way. With a leading '{' it is a pattern of shards.
// With a leading '#' it is an index without its checksum, with '[' a file of
// AWS profiles, with '<' a listing of a bucket, and with "http" a URL.
bool Run(std::string_view input) {
  if (input.starts_with('[')) return internal::ParseAwsFile(input, true).ok();
  if (input.starts_with('<')) return internal::ParseListing(input).ok();
  if (input.starts_with("http")) {
    const UrlParts url = SplitUrl(input);
    ABSL_CHECK_EQ(
        absl::StrCat(url.scheme, url.user, url.host, url.path, url.query),
        input);
    return Quoted(input).size() > Printable(Redacted(input)).size();
  }
  if (input.starts_with('#')) {
    const std::string body =
        absl::StrCat("headrace shard index 1\n", input.substr(1));
    const auto index = internal::ShardIndex::Parse(
        body + test::Little(libdeflate_crc32(0, body.data(), body.size()), 4));
    if (index.ok())
      ABSL_CHECK_OK(internal::ShardIndex::Parse(index->Serialize()));
    return index.ok();
  }
  if (input.starts_with('{')) {
    internal::SplitShardPattern(std::string(input.substr(1))).IgnoreError();
    // Neither a glob nor a path may lead out of the scratch folder.
    if (input.size() > 40 ||
        input.find_first_of("/*?[~:$") != std::string_view::npos)
      return false;
    return internal::ExpandShardPattern(absl::StrCat(OnDisk(""), "-", input),
                                        **internal::Storage::For({}, {}))
        .ok();
  }
  test::Members members;
  for (const std::string_view line : absl::StrSplit(input, '\n'))
    members.push_back(absl::StrSplit(line, absl::MaxSplits('=', 1)));
  return Touch(OpenTarShards(OnDisk(test::Tar(members))));
}

std::vector<std::string> Seeds() {
  return {"d/a.ppm=P6 1 1 255 abc\nd/a.cls=1\nb.cls=0\nb.ppm=P5 1 1 255 a",
          "[a]\nb =\n c = d\n; e\n[f]",
          "#\x80\x10\7\1\1\x80\4\1\1\7\3a.b\1x",
          "<Key>a&amp;&#x27;%20</Key><EncodingType>url</></ListBucketResult>",
          "https://a:b/c@d:1/e?sig=f",
          "{08..10}-{a,b}.tar",
          "{a,{0..9..3},{x..z}}"};
}

}  // namespace headrace::fuzz
