#include "elf/packed/decompressor.hpp"

#include <algorithm>
#include <utility>

#include "vmcore/base/core_limits.hpp"
#include "vmcore/base/error.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {

Decompressor::Decompressor(Bytes packed, std::string name)
    : name_(std::move(name)), size_(packed.size()) {
  layers_.push_back(std::make_unique<FileLayer>(packed));
}

Bytes Decompressor::next() {
  try {
    if (!std::exchange(is_open_, true)) open_layers();
    Bytes block = layers_.back()->peek();
    block = block.first(std::min(block.size(), Layer::kBlock));
    layers_.back()->consume(block.size());
    if (block.empty()) read_outer_layers_to_their_checks();
    return block;
  } catch (const DamagedPacking& damage) {
    throw InputError(FindingKind::damaged_compression,
                     fmt::format("{} is damaged ({}), so nothing that it unpacks to can be "
                                 "trusted; copy it again, or unpack what you can of it yourself",
                                 name_, damage.what()));
  } catch (const OversizedPacking&) {
    throw InputError(FindingKind::too_large,
                     fmt::format("{} unpacks to more than the limit of {}; if it really is that "
                                 "large, unpack it yourself",
                                 name_, human_bytes(CoreLimits::kUnpackedBytes)));
  }
}

std::string_view Decompressor::early_end() const {
  for (const auto& layer : layers_) {
    if (!layer->early_end().empty()) return layer->early_end();
  }
  return {};
}

void Decompressor::open_layers() {
  // Enough for a compressed report, with its compressed core, in a zip. A file can hold itself.
  constexpr std::size_t kMostLayers = 5;
  if (auto inner = open_with_libarchive(*layers_.back())) layers_.push_back(std::move(inner));
  while (layers_.size() < kMostLayers) {
    std::unique_ptr<Layer> inner = open_compressed(*layers_.back());
    if (!inner) {
      inner = open_apport_core(*layers_.back());
      if (!inner) return;
      if (inner->peek().empty() && early_end().empty()) {
        throw InputError(FindingKind::apport_report,
                         fmt::format("{} is an Apport report that holds no core; look for the core "
                                     "in /var/lib/apport/coredump, or with `coredumpctl list`",
                                     name_));
      }
    }
    layers_.push_back(std::move(inner));
  }
}

/// A report goes on after its core.
void Decompressor::read_outer_layers_to_their_checks() {
  for (std::size_t i = layers_.size() - 1; i > 0; --i) {
    while (const std::size_t count = layers_[i]->peek().size()) layers_[i]->consume(count);
  }
}

}  // namespace vmcore::elf
