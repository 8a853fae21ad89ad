# Everything that needs only Kokkos and Kokkos Kernels.
add_library(heddle_all_kernels INTERFACE)
add_library(Heddle::heddle ALIAS heddle_all_kernels)
set_target_properties(heddle_all_kernels PROPERTIES EXPORT_NAME heddle)
heddle_include_parts(gnn graph sparse sparse/distributed wavefront)
set_property(GLOBAL APPEND PROPERTY HEDDLE_COMPONENTS heddle)
install(TARGETS heddle_all_kernels EXPORT HeddleTargets)
