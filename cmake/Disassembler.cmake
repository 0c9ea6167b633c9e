# LLVM's instruction tables hold 50,000 pointers, whose relocation would double the time that every
# command takes to start. So the disassembler is a module, which is loaded on first use. Its bytes are
# compiled into `target`, so that the program, the Python module and the library need no other file.
function(vmcore_embed_disassembler target)
  add_library(vmcore_decoder MODULE ${PROJECT_SOURCE_DIR}/src/elf/decoder_module/main.cpp)
  target_include_directories(vmcore_decoder PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(vmcore_decoder PRIVATE vmcore_llvm LLVMX86Disassembler LLVMX86Desc
                        LLVMAArch64Disassembler LLVMAArch64Desc)
  target_compile_options(vmcore_decoder PRIVATE -fno-sanitize=all)
  target_link_options(vmcore_decoder PRIVATE -fno-sanitize=all -s -Wl,--exclude-libs,ALL)

  set(source ${PROJECT_BINARY_DIR}/generated/decoder_module.cpp)
  set(module ${PROJECT_BINARY_DIR}/libvmcore_decoder.so)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
asm(R"(
  .pushsection .rodata
  .globl vmcore_decoder_module_start, vmcore_decoder_module_end
  .hidden vmcore_decoder_module_start, vmcore_decoder_module_end
vmcore_decoder_module_start:
  .incbin "@module@"
vmcore_decoder_module_end:
  .popsection
)");
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${module}
                              SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE ${source})
  add_dependencies(${target} vmcore_decoder)
endfunction()
