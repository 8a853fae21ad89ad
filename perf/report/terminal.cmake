add_library(heddle_report STATIC report/activity_report.cpp report/analysis_report.cpp report/bench_report.cpp
            report/counts_report.cpp report/mic_report.cpp report/profile_report.cpp report/ranks_report.cpp
            report/run_report.cpp report/study_report.cpp report/table.cpp)
target_link_libraries(heddle_report PUBLIC heddle_analysis)
heddle_compile_together(heddle_report)
heddle_compile_quickly(heddle_report)
