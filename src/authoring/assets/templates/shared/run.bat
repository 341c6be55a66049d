@echo off
rem Runs or resumes this package. SKILL.md has the contract.
setlocal DisableDelayedExpansion
if not "%~2"=="" goto usage
if "%~1"=="" goto run
if "%~1"=="run" goto run
if not defined RUN_ID goto usage
if "%~1"=="resume" goto resume
if "%~1"=="signal" goto signal
if "%~1"=="status" goto status
if "%~1"=="cancel" goto cancel
goto usage

:run
set RAY_ARGUMENTS="%~dp0." --on-ask=pause --vars-env VARS
set "COMMENT="
goto budget

:resume
set RAY_ARGUMENTS=--resume "%RUN_ID%" --comment-env COMMENT
set "VARS="
goto budget

:signal
if not defined EVENT goto usage
set RAY_ARGUMENTS=signal "%RUN_ID%" "%EVENT%"
if defined EVENT_ID set RAY_ARGUMENTS=%RAY_ARGUMENTS% --id "%EVENT_ID%"
for %%v in (VARS COMMENT EVENT EVENT_ID) do set "%%v="
goto input

:status
set RAY_ARGUMENTS=--status "%RUN_ID%" --json
goto start

:cancel
set RAY_ARGUMENTS=cancel "%RUN_ID%" --json
goto start

:budget
if defined BUDGET set RAY_ARGUMENTS=%RAY_ARGUMENTS% --budget "%BUDGET%"

:input
rem cmd would take parts of a text for commands, so ray reads such variables itself, as it does ASK_ID.
set RAY_ARGUMENTS=%RAY_ARGUMENTS% --input-env INPUT
if defined DETACH set RAY_ARGUMENTS=%RAY_ARGUMENTS% "--detach=%DETACH%"
rem A step that calls another package must not detach from it unasked.
set "DETACH="

:start
rem npm installs ray as a batch file, which would never return here if it ran in this cmd.
cmd /d /c ray %RAY_ARGUMENTS%
rem cmd has exit codes of its own, such as 9009 for a missing program.
if errorlevel 4 exit /b 1
exit /b %ERRORLEVEL%

:usage
echo usage: run.bat [run]     reads INPUT, VARS, BUDGET and DETACH 1>&2
echo        run.bat resume    needs RUN_ID, and reads ASK_ID, INPUT, COMMENT, BUDGET and DETACH 1>&2
echo        run.bat signal    needs RUN_ID and EVENT, and reads EVENT_ID, INPUT and DETACH 1>&2
echo        run.bat status    needs RUN_ID 1>&2
echo        run.bat cancel    needs RUN_ID 1>&2
exit /b 1
