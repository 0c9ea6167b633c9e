#pragma once

#include <string>
#include <string_view>

#include "vmcore/base/address.hpp"

namespace vmcore {

// Each decoder returns valid UTF-8, with U+FFFD for what has no encoding, such as a lone surrogate.
std::string from_utf8(std::string_view bytes);
std::string from_modified_utf8(std::string_view bytes);
std::string from_latin1(Bytes bytes);
std::string from_utf16le(Bytes bytes);

std::u16string to_utf16(std::string_view text);

/// Each byte as itself, or as a dot.
std::string as_printable_ascii(Bytes bytes);

/// Whether the text is all printable ASCII, which escape_for_terminal() leaves as it is.
bool needs_no_escapes(std::string_view text);

/// Spells out control and direction-changing characters, so text cannot steer a terminal.
std::string escape_for_terminal(std::string_view text);

/// As one word of a shell's command line, in quotes only if it needs them.
std::string quote_for_shell(std::string_view word);

/// The number of characters in valid UTF-8.
std::size_t character_count(std::string_view text);

/// At most `characters` of valid UTF-8, with "..." where it was cut.
std::string shorten(std::string_view text, std::size_t characters);

/// "512 B", "1.5 MiB".
std::string human_bytes(std::uint64_t bytes);

/// "12.5%".
std::string percent_of(std::uint64_t part, std::uint64_t whole);

/// "1,234,567".
std::string with_commas(std::uint64_t number);

/// "1 thread", "2,000 threads". `plural` defaults to the noun with an s.
std::string counted(std::uint64_t number, std::string_view noun, std::string_view plural = {});

}  // namespace vmcore
