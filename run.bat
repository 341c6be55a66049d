@echo off
rem Runs or resumes the workflow named by WORKFLOW with this checkout's ray, which is built on first use.
rem Exit 0: the result is on stdout. Exit 2: a question is, as JSON. Exit 1: an error.
setlocal DisableDelayedExpansion
if not "%~2"=="" goto usage
if "%~1"=="" goto run
if "%~1"=="run" goto run
if "%~1"=="resume" goto resume
goto usage

:run
if not defined WORKFLOW set "WORKFLOW=%~dp0examples\release-approval"
rem An example may be given by its name alone.
if not exist "%WORKFLOW%" if exist "%~dp0examples\%WORKFLOW%\workflow.yaml" set "WORKFLOW=%~dp0examples\%WORKFLOW%"
rem A backslash before the closing quote would escape it.
if "%WORKFLOW:~-1%"=="\" set "WORKFLOW=%WORKFLOW%."
set RAY_ARGUMENTS="%WORKFLOW%" --on-ask=pause
goto start

:resume
if not defined RUN_ID goto usage
set RAY_ARGUMENTS=--resume "%RUN_ID%"

:start
if defined BUDGET set RAY_ARGUMENTS=%RAY_ARGUMENTS% --budget "%BUDGET%"
node "%~dp0bin\setup.mjs"
if errorlevel 1 exit /b 1
rem cmd would take parts of INPUT for commands, so ray reads the variable itself, as it does ASK_ID.
node "%~dp0bin\ray.cjs" %RAY_ARGUMENTS% --input-env INPUT
exit /b %ERRORLEVEL%

:usage
echo usage: run.bat [run]     reads WORKFLOW, INPUT and BUDGET 1>&2
echo        run.bat resume    reads RUN_ID, which is required, and ASK_ID, INPUT and BUDGET 1>&2
exit /b 1
