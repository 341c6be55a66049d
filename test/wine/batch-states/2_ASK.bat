@echo off
call "%RAYMOND_BIN%" emit ask --next 3_END --body-file "%RAYMOND_TASK_FOLDER%\question.txt"
