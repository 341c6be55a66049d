@echo off
rem Runs or resumes the workflow named by WORKFLOW with this checkout's ray, which is built on first use.
rem Exit 0: the result is on stdout. Exit 2: a question is, as JSON. Exit 1: an error. With DETACH, exit 3: still running.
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
if not defined WORKFLOW set "WORKFLOW=%~dp0examples\release-approval"
rem An example may be given by its name alone.
if not exist "%WORKFLOW%" if exist "%~dp0examples\%WORKFLOW%\workflow.yaml" set "WORKFLOW=%~dp0examples\%WORKFLOW%"
rem A backslash before the closing quote would escape it.
if "%WORKFLOW:~-1%"=="\" set "WORKFLOW=%WORKFLOW%."
set RAY_ARGUMENTS="%WORKFLOW%" --on-ask=pause --vars-env VARS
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
node "%~dp0bin\setup.mjs"
if errorlevel 1 exit /b 1
node "%~dp0bin\ray.cjs" %RAY_ARGUMENTS%
exit /b %ERRORLEVEL%

:usage
echo usage: run.bat [run]     reads WORKFLOW, INPUT, VARS, BUDGET and DETACH 1>&2
echo        run.bat resume    needs RUN_ID, and reads ASK_ID, INPUT, COMMENT, BUDGET and DETACH 1>&2
echo        run.bat signal    needs RUN_ID and EVENT, and reads EVENT_ID, INPUT and DETACH 1>&2
echo        run.bat status    needs RUN_ID 1>&2
echo        run.bat cancel    needs RUN_ID 1>&2
exit /b 1
