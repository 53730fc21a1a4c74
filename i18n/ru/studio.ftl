## Formats

language-english = English
language-russian = Русский
language-french = Français
language-chinese = 简体中文
decimal-separator = ,
date-pattern = %d.%m.%Y
seconds = { $value } с
dollars = { $value } $
percent = { $value } %
today = Сегодня
yesterday = Вчера
control-of = { $control }: { $name }
key-enter = Enter
key-shift-enter = Shift+Enter
key-escape = Esc
key-tab = Tab

## Common words

cancel = Отмена
save = Сохранить
clear = Очистить
copy = Копировать
copied = Скопировано
edit = Изменить…
remove = Убрать
remove-ellipsis = Убрать…
remove-named = Убрать { $name }
remove-title = Убрать «{ $name }»?
close-named = Закрыть { $name }
name = Название
nothing-matches = Ничего не найдено
agents = Агенты
history = История
compare = Сравнение
welcome = Начало
settings = Настройки
agent-count = { $count } { $count ->
    [one] агент
    [few] агента
   *[many] агентов
    }
model-count = { $count } { $count ->
    [one] модель
    [few] модели
   *[many] моделей
    }

## Actions

group-commands = Команды
group-go-to = Перейти
group-view = Вид
action-new-comparison = Новое сравнение
action-add-to-line-up = Добавить агента в состав…
action-save-line-up = Сохранить этот состав…
action-stop-all = Остановить все ответы
action-previous-question = Предыдущий вопрос
action-next-question = Следующий вопрос
action-add-connection = Новое подключение…
action-scan = Сканировать компьютер
    .on-gateway = Сканировать компьютер шлюза
action-palette = Палитра команд
action-quit = Выйти
action-search-history = Поиск в истории
action-find-agents = Найти агентов
action-toggle-sidebar = Показать или скрыть боковую панель
action-next-tab = Следующая вкладка
action-previous-tab = Предыдущая вкладка
action-split-right = Разделить вправо
action-split-down = Разделить вниз
action-float-tab = Открепить вкладку
action-dock-tab = Закрепить вкладку
action-close-tab = Закрыть вкладку
action-reset-layout = Сбросить раскладку
action-dark-theme = Тёмная тема
action-light-theme = Светлая тема
action-system-theme = Системная тема
action-zoom-in = Увеличить масштаб
action-zoom-out = Уменьшить масштаб
action-zoom-reset = Исходный масштаб
obstacle-needs-comparison = Только в сравнении
obstacle-nothing-asked = Вопросов ещё не было
obstacle-no-other-question = Такого нет
obstacle-needs-two-tabs = Нужны две вкладки
obstacle-no-room = Нет места для новой панели
obstacle-needs-docked-tab = Только для закреплённой вкладки
obstacle-needs-floating-tab = Только для откреплённой вкладки

## Palette

search-commands = Поиск команд и истории
search-agents = Поиск агентов
palette-move = Выбор
palette-run = Выполнить
palette-add = Добавить
palette-agents-hint = Введите @ для агентов
palette-unlisted-hint = Или введите подключение/модель
not-listed = Нет в списке сервера

## Shell

main-menu = Главное меню
resize-pane = Изменить размер панели
tab-menu = Меню вкладки
no-tab-open = Нет открытых вкладок
no-agents = Агентов пока нет
connect-an-agent = Подключить агента…
agents-online = { $count } в сети
offline = не в сети
local-engine = Локальный движок
no-agents-online = Нет агентов в сети
agents-online-of = Агентов в сети: { $online } из { $all }
nothing-running = Ничего не выполняется
answers-streaming = { $count ->
    [one] Идёт { $count } ответ
    [few] Идут { $count } ответа
   *[many] Идут { $count } ответов
    }
spent-today = { $amount } сегодня
not-saved = Не сохранено
notifications = Уведомления
no-notifications = Пока ничего
store-unusable = Plenum не может открыть свои данные
unexpected-reply = Движок прислал ответ, непонятный этой студии

## Welcome

welcome-title = Добро пожаловать в Plenum
welcome-lead = Задайте один вопрос нескольким агентам, прочтите ответы рядом и оставьте лучший
step-connect = Подключите агентов
step-ask = Задайте вопрос
step-pick = Выберите лучший ответ
looking-for-agents = Поиск на этом компьютере
    .on-gateway = Поиск на шлюзе
found-count = Найдено на этом компьютере: { $count }
    .on-gateway = Найдено на шлюзе: { $count }
found-nothing = На этом компьютере ничего не найдено
    .on-gateway = На шлюзе ничего не найдено
found-nothing-detail = Запустите Ollama, LM Studio, llama.cpp или другой сервер моделей и повторите поиск либо подключитесь ниже.
scanned-in = Поиск занял { $time }
scanning-now = Идёт поиск
scan-again = Искать снова
ready = Готов
needs-a-key = Нужен ключ
paste-the-key = Вставьте ключ
key-for = Ключ для { $name }
key-in-variable = Ключ задан в
connect = Подключить
connect-named = Подключить { $name }
connecting = Подключение
connected = Подключено
nothing-is-sent = Агенту ничего не отправляется, пока вы его не спросите
connect-and-compare = Подключить { $count } и сравнить
start-comparing = Начать сравнение
connect-by-url = Подключить по адресу и ключу
connect-by-url-detail = Plenum сам определит тип агента
server-address = Адрес сервера
connect-to-address = Подключиться по этому адресу
show-key = Показать ключ
hide-key = Скрыть ключ
use-a-provider = Облачный провайдер
use-a-provider-detail = Выберите его и вставьте ключ
more-providers = Ещё…

## Connections

connections = Подключения
add-connection = Добавить подключение
edit-connection = Изменить подключение
connect-first = Пока ничего не подключено. Сначала подключите сервер моделей или облачного провайдера.
find-agents-here = Найти агентов на компьютере
    .on-gateway = Найти агентов на шлюзе
address = Адрес
address-hint = https://agents.example.com
requests-go-to = Запросы идут на { $url }
name-hint = По имени сервера
kind = Тип
kind-detect = Определить
kind-openai = Совместимый с OpenAI
kind-openai-responses = OpenAI Responses
kind-ollama = API Ollama
kind-anthropic = API Anthropic
kind-gemini = API Gemini
kind-hercules = Агент Hercules
kind-a2a = Агент A2A
key = Ключ
key-pasted = Вставить
key-variable = Взять из переменной
key-none = Без ключа
key-optional = Ключ, если нужен
secret-kept-hint = Сохранено. Введите для замены
variable-name = Имя переменной
key-in-keyring = Ключ в системной связке
key-in-file = Связка ключей не ответила, поэтому ключ лежит в файле, доступном только вам: { $path }
secrets-in-file = Связка ключей не ответила, поэтому секреты подключения лежат в файле, доступном только вам: { $path }
key-from-variable = Ключ из { $variable }
network-options = Прокси, сертификаты, заголовки и лимиты
requests-at-once = Одновременных запросов
requests-at-once-hint = Без лимита. Укажите 1, если сервер вмещает одну модель
proxy = Прокси
proxy-system = Системный
proxy-direct = Напрямую
proxy-custom = Свой
proxy-address = Адрес прокси
ca-file = Файл ЦС
ca-file-hint = Путь к PEM-файлу в дополнение к системным
pinned-certificate = Закреплённый сертификат
pinned-certificate-hint = Отпечаток SHA-256
pin-certificate = Доверять этому сертификату
extra-headers = Дополнительные заголовки
add-header = Добавить заголовок
header-name = Имя заголовка
header-value = Значение заголовка
test = Проверить
test-passed = { $name } ({ $kind }) отвечает: { $count } { $count ->
    [one] модель
    [few] модели
   *[many] моделей
    }
connection-saved = Подключение { $name } сохранено
check-now = Проверить сейчас
check-passed = { $name } в сети: { $count } { $count ->
    [one] модель
    [few] модели
   *[many] моделей
    }
health-checking = Проверка
health-online = В сети, { $milliseconds } мс
remove-connection-detail = Его ключ тоже будет удалён. Ответы останутся в истории.
search-models = Поиск моделей
offer-for-chat = Предлагать { $name } для чата
not-a-chat-model = Не для чата

## Compare

untitled = Без названия
line-up = Состав
rest-of-line-up = Остальные агенты
add-agent = Добавить агента…
saved-line-ups = Сохранённые составы
save-line-up-title = Сохранить состав
remove-line-up-detail = Сравнения с этим составом не изменятся
who-should-answer = Кто должен ответить?
pick-agents-detail = Выберите от двух до двенадцати агентов. У каждого будет своя колонка.
pick-agents = Выбрать агентов…
question = Вопрос
question-hint = Задайте вопрос…
follow-up-hint = Задайте следующий вопрос…
enter-sends = Enter — отправить, Shift+Enter — новая строка
send = Отправить
send-to = Отправить ({ $count })
stop-all = Остановить все
needs-two-agents = Добавьте хотя бы двух агентов
needs-best = Сначала отметьте лучший ответ
follow-up-sees = Агент видит
sees-own = Свою ветку
sees-winner = Лучший
sees-all = Все
asked-at = Вы · { $time }
asked-with-winner = Вы · { $time } · С лучшим ответом
asked-with-all = Вы · { $time } · Со всеми ответами
question-of = Вопрос { $number } из { $count }
copy-question = Копировать вопрос
show-all = Показать всё
show-less = Свернуть
answer = Ответ
answer-appears-here = Здесь появится ответ
not-asked = Этот вопрос ему не задавали
ask-too = Спросить и его
best = Лучший
stop = Стоп
retry = Повторить
maximise = Развернуть
restore = Показать все колонки
try-of = Попытка { $number } из { $count }
copy-code = Копировать код
answer-copied = Ответ скопирован
writing = Пишет
reasoning = Рассуждает…
reasoning-done = Рассуждение
reasoned-for = Рассуждал { $time }
status-stopped = Остановлено
status-interrupted = Прервано
status-failed = Ошибка
first-token = до первого
first-token-short = старт
tokens-per-second = ток./с
tokens-per-second-short = т/с
tokens = { $count ->
    [one] токен
    [few] токена
   *[many] токенов
    }
tokens-short = ток.
not-counted = сервер не посчитал
figures-detail = Ожидание и загрузка: { $waited }
    Затем до первого токена: { $first }
    Всего: { $total }
    Входных токенов: { $input }
    Выходных токенов: { $output }
cost-free = Бесплатно
cost-unknown = Цена неизвестна
cost-unknown-detail = Для этой модели нет цены в настройках, или сервер не посчитал токены

## An agent's settings

system-prompt = Системный промпт
system-prompt-hint = Указания только для этого агента
temperature = Температура
top-p = Top-p
max-tokens = Предел ответа в токенах
context-tokens = Окно контекста
sized-to-prompt = По размеру запроса
model-default = По умолчанию
reasoning-effort = Глубина рассуждения
effort-off = Выкл.
effort-low = Низкая
effort-medium = Средняя
effort-high = Высокая
settings-apply-next = Действуют со следующего вопроса или повтора
save-for-all = Сохранить для всех
not-in-range = { $name }: нужно число от 0 до { $most }
not-a-count = { $name }: нужно целое число не меньше 1

## Settings

appearance = Оформление
theme = Тема
theme-dark = Тёмная
theme-light = Светлая
follow-the-system = Как в системе
language = Язык
zoom = Масштаб
layout = Вкладки и боковая панель
translations-note = Переводы сделаны моделью
scanning = Сканирование
scanning-detail = При запуске и по вашей просьбе Plenum проверяет эти порты компьютера, OLLAMA_HOST и порты запущенных серверов моделей. Ключи и запросы при этом не отправляются.
    .on-gateway = Шлюз проверяет эти порты своего компьютера, свой OLLAMA_HOST и порты запущенных серверов моделей. Ключи и запросы при этом не отправляются.
ports = Порты
restore-ports = Вернуть обычный список
prices = Цены
prices-detail = Доллары за миллион токенов. Встроенные цены могут устареть. Чтобы задать цену для одного подключения, введите подключение/модель.
model = Модель
price-model = Модель для поиска или цены
price-input = Вход
price-output = Выход
set-price = Задать цену
reset-price = Отменить правку
shortcuts = Сочетания клавиш
shortcut-send = Отправить вопрос
shortcut-new-line = Новая строка
shortcut-move = К следующему элементу
group-configure = Настроить
export-ellipsis = Экспорт…
scores-of-judge = Судья { $name }
action-close-other-tabs = Закрыть другие вкладки
more-panels = Другие панели
answers-waiting = Ждут вас: { $count }
action-switch-area = Перейти между боковой панелью и вкладкой
