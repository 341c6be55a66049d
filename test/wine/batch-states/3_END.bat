@echo off
call "%RAYMOND_BIN%" emit result --body-file "%RAYMOND_INPUT_FILE%"
