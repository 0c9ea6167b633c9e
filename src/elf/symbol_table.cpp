#include "elf/symbol_table.hpp"

#include <llvm/Object/ELF.h>

#include <algorithm>

#include "vmcore/base/finding.hpp"
#include "vmcore/base/native_limits.hpp"

namespace vmcore::elf {
namespace {

using llvm::ELF::Elf64_Sym;

struct RawSymbols {
  Bytes entries;
  std::string_view names;
};

RawSymbols symbols_in_file(const MappedFile& file) {
  using llvm::expectedToOptional;
  const auto elf = expectedToOptional(llvm::object::ELF64LEFile::create(as_text(file.bytes())));
  const auto sections = elf ? expectedToOptional(elf->sections()) : llvm::None;
  if (!sections) return {};
  for (const auto& section : *sections) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB) continue;
    const auto entries = expectedToOptional(elf->getSectionContents(section));
    const auto names = expectedToOptional(elf->getStringTableForSymtab(section));
    if (entries && names) return {{entries->data(), entries->size()}, *names};
  }
  return {};
}

/// No entry gives the number of exported symbols, but the last hash chain ends with the last one.
std::uint64_t count_by_gnu_hash(const AddressSpace& memory, Address table) {
  const auto word = [&](Address base, std::uint64_t index) -> std::uint64_t {
    return memory.read<std::uint32_t>(base + 4 * index);
  };
  const std::uint64_t bucket_count = std::min(word(table, 0), NativeLimits::kSymbols);
  const std::uint64_t first = word(table, 1);
  const Address buckets = table + 16 + kWord * word(table, 2);
  std::uint64_t last = 0;
  for (std::uint64_t i = 0; i < bucket_count; ++i) last = std::max(last, word(buckets, i));
  if (last < first) return 0;
  while (last < NativeLimits::kSymbols && word(buckets, bucket_count + last - first) % 2 == 0) {
    ++last;
  }
  return last + 1;
}

RawSymbols symbols_in_memory(const AddressSpace& memory, const LoadedImage& image) {
  using namespace llvm::ELF;
  const Address symbols = image.dynamic_address(DT_SYMTAB);
  if (!symbols) return {};
  const Address hash = image.dynamic_address(DT_HASH);
  const std::uint64_t count = hash ? memory.read<std::uint32_t>(hash + 4)
                                   : count_by_gnu_hash(memory, image.dynamic_address(DT_GNU_HASH));
  const Bytes entries = memory.view(symbols);
  return {entries.first(std::min(entries.size(), count * sizeof(Elf64_Sym))),
          as_text(memory.view(image.dynamic_address(DT_STRTAB)))};
}

}  // namespace

SymbolTable::SymbolTable(const AddressSpace& memory, const LoadedImage& image,
                         const MappedFile* file) {
  RawSymbols raw = file != nullptr ? symbols_in_file(*file) : RawSymbols();
  if (raw.entries.empty()) {
    Findings costs_only_names;
    costs_only_names.attempt("symbols", [&] { raw = symbols_in_memory(memory, image); });
  }
  names_ = raw.names;
  add(raw.entries, image.bias());
}

void SymbolTable::add(Bytes entries, std::uint64_t bias) {
  const std::size_t count = std::min(entries.size() / sizeof(Elf64_Sym), NativeLimits::kSymbols);
  entries_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto symbol = load<Elf64_Sym>(&entries[i * sizeof(Elf64_Sym)]);
    if (symbol.st_shndx == llvm::ELF::SHN_UNDEF || symbol.st_size == 0 ||
        symbol.getType() == llvm::ELF::STT_TLS) {
      continue;
    }
    const Address start(symbol.st_value + bias);
    entries_.push_back({{start, start + symbol.st_size}, symbol.st_name});
  }
  std::sort(entries_.begin(), entries_.end(), [](const Entry& left, const Entry& right) {
    return left.range.begin.value() < right.range.begin.value();
  });
}

std::string_view SymbolTable::name_at(std::uint32_t offset) const {
  if (offset >= names_.size()) return {};
  const std::string_view rest = names_.substr(offset, Limits::kNameBytes);
  // A debug file has the version after the name: exit@@GLIBC_2.2.5.
  return rest.substr(0, rest.find_first_of(std::string_view("\0@", 2)));
}

std::optional<Symbol> SymbolTable::covering(Address address) const {
  // Symbols can nest and have aliases, so a few before the nearest are looked at too.
  constexpr int kNeighbours = 16;
  // Of aliases, the one that programs call has the fewest underscores: raise, not __GI_raise.
  const auto rank = [](const Symbol& symbol) {
    return std::tuple(symbol.range.size(), symbol.name.find_first_not_of('_'), symbol.name.size(),
                      symbol.name);
  };
  auto entry = std::ranges::upper_bound(entries_, address, {},
                                        [](const Entry& each) { return each.range.begin; });
  std::optional<Symbol> best;
  for (int i = 0; i < kNeighbours && entry != entries_.begin(); ++i) {
    --entry;
    if (!entry->range.contains(address)) continue;
    const Symbol symbol{entry->range, name_at(entry->name)};
    if (!symbol.name.empty() && (!best || rank(symbol) < rank(*best))) best = symbol;
  }
  return best;
}

std::optional<AddressRange> SymbolTable::extent_of(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (name_at(entry.name) == name) return entry.range;
  }
  return std::nullopt;
}

}  // namespace vmcore::elf
