// Writes the man page and the bash completion, at build time, to the two files that it is given.
#include <fstream>

#include "cli/manual/manual.hpp"

int main(int count, char** words) {
  const bool written = count == 3 &&
                       std::ofstream(words[1]) << vmcore::cli::man_page() << std::flush &&
                       std::ofstream(words[2]) << vmcore::cli::bash_completion() << std::flush;
  return written ? 0 : 1;
}
