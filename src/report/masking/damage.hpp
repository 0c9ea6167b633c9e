#pragma once

#include <string>
#include <string_view>

#include "vmcore/memory/address_space.hpp"

// Eight bytes of a secret are still secret when they are printed as a number.
namespace vmcore::report::masking {

/// Whether a word is four or more printable characters, and otherwise zeros.
bool reads_as_text(std::uint64_t word);

/// Whether a word is small, or an address of the process. Without its `memory`, any that could be.
bool is_harmless_address(Address address, const AddressSpace* memory);

/// For a sentence of this program about what it could not read. That quotes threads' names, and
/// gives the words that were found in place of a header, a pointer or a length.
std::string mask_account_of_damage(std::string_view text, const AddressSpace* memory);

}  // namespace vmcore::report::masking
