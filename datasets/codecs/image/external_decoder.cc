#include "headrace/datasets/codecs/image/external_decoder.h"

#include <utility>

#include "headrace/core/fork.h"
#include "headrace/core/registry.h"

namespace headrace {
namespace {

Registry<ExternalDecoder>& Decoders() {
  return internal::MakeOnce(
      [] { return Registry<ExternalDecoder>("image decoder", {}); });
}

}  // namespace

absl::Status RegisterImageDecoder(ExternalDecoder decoder) {
  if (!decoder.read_header || !decoder.decode)
    return InvalidArgument("an image decoder needs read_header and decode");
  return Decoders().Add(std::move(decoder));
}

std::vector<const ExternalDecoder*> internal::ExternalDecoders() {
  return Decoders().All();
}

}  // namespace headrace
