@echo off
copy "%RAYMOND_INPUT_FILE%" "%RAYMOND_TASK_FOLDER%\question.txt" >nul
echo ^<goto^>2_ASK^</goto^>
