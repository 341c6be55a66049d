@echo off
echo ^<result^>never^</result^>
exit /b 2
