@echo off
rem Runs or resumes this package. SKILL.md has the contract.
setlocal DisableDelayedExpansion
if not "%~2"=="" goto usage
if "%~1"=="" goto run
if "%~1"=="run" goto run
if "%~1"=="resume" goto resume
goto usage

:run
set RAY_ARGUMENTS="%~dp0." --on-ask=pause
goto start

:resume
if not defined RUN_ID goto usage
set RAY_ARGUMENTS=--resume "%RUN_ID%"

:start
if defined BUDGET set RAY_ARGUMENTS=%RAY_ARGUMENTS% --budget "%BUDGET%"
rem cmd would take parts of INPUT for commands, so ray reads the variable itself, as it does ASK_ID.
set RAY_ARGUMENTS=%RAY_ARGUMENTS% --input-env INPUT
rem Inside a checkout of ray, that checkout's own build is used.
if exist "%~dp0..\..\bin\ray.cjs" if exist "%~dp0..\..\bin\setup.mjs" goto checkout
rem npm installs ray as a batch file, which would never return here if it ran in this cmd.
cmd /d /c ray %RAY_ARGUMENTS%
rem cmd has exit codes of its own, such as 9009 for a missing program.
if errorlevel 3 exit /b 1
exit /b %ERRORLEVEL%

:checkout
node "%~dp0..\..\bin\setup.mjs"
if errorlevel 1 exit /b 1
node "%~dp0..\..\bin\ray.cjs" %RAY_ARGUMENTS%
exit /b %ERRORLEVEL%

:usage
echo usage: run.bat [run]     reads INPUT and BUDGET 1>&2
echo        run.bat resume    reads RUN_ID, which is required, and ASK_ID, INPUT and BUDGET 1>&2
exit /b 1
