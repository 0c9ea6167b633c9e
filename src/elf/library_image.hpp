#pragma once

#include "elf/call_frames.hpp"
#include "elf/debug_files.hpp"
#include "elf/dwarf_file.hpp"
#include "elf/symbol_table.hpp"
#include "vmcore/base/lazy.hpp"

namespace vmcore::elf {

/// What is known of one library. Each part is read on first use.
struct NativeCode::Image {
  Image(const Process& owner, LoadedImage image, Address start, const Module* mapped)
      : process(owner), loaded(std::move(image)), base(start), module(mapped) {}

  const CallFrames& eh_frame() const {
    return lazy_eh_frame.make(*process.cpu, process.memory, loaded);
  }
  const CallFrames& debug_frame() const {
    return lazy_debug_frame.make(*process.cpu, process.memory, dwarf().call_frames(),
                                 loaded.bias());
  }
  const SymbolTable& symbols() const {
    return lazy_symbols.get([&] {
      return std::make_unique<SymbolTable>(process.memory, loaded, file_with({".symtab"}));
    });
  }
  const DwarfFile& dwarf() const {
    return lazy_dwarf.get(
        [&] { return std::make_unique<DwarfFile>(file_with({".debug_info", ".debug_frame"})); });
  }

  /// Its own file or else its debug file, if that has one of the sections. May be null.
  const MappedFile* file_with(std::initializer_list<std::string_view> sections) const {
    if (module == nullptr) return nullptr;
    for (const std::string_view name : sections) {
      if (module->file && !section_of(*module->file, name).empty()) return module->file.get();
    }
    return lazy_debug_file
        .get([&] {
          return std::make_unique<std::shared_ptr<const MappedFile>>(
              find_debug_file(process, *module));
        })
        .get();
  }

  const Process& process;
  LoadedImage loaded;
  Address base;
  const Module* module;  ///< null for the vDSO
  Lazy<std::shared_ptr<const MappedFile>> lazy_debug_file;
  Lazy<DwarfFile> lazy_dwarf;
  Lazy<CallFrames> lazy_eh_frame;
  Lazy<CallFrames> lazy_debug_frame;
  Lazy<SymbolTable> lazy_symbols;
};

}  // namespace vmcore::elf
