## Addresses, keys and options

cause-bad-address = «{ $text }» — не веб-адрес. Пример: localhost:11434 или https://api.example.com/v1
cause-secret-in-address = В адресе есть ключ или пароль. Уберите его и укажите как ключ или заголовок.
cause-bad-ports = «{ $text }» — не порт и не диапазон портов. Пример: 8421-8521,5000
cause-bad-proxy = Неверный адрес прокси. Пример: http://proxy.example.com:3128 или socks5://localhost:1080
cause-bad-ca-file = Не удаётся использовать файл ЦС { $path }: { $detail }
cause-bad-fingerprint = Это не отпечаток SHA-256: в нём 64 шестнадцатеричные цифры
cause-bad-header = Заголовок «{ $name }» нельзя отправить. Проверьте имя и значение.
cause-key-empty = Ключ пуст
cause-key-masked = Ключ скрыт точками или звёздочками. Скопируйте у провайдера весь ключ.
cause-key-malformed = Это не ключ: в нём пробелы или необычные символы, либо он слишком длинный. Скопируйте только ключ.
cause-bad-variable-name = Это не имя переменной. Укажите имя вроде OPENAI_API_KEY, а не сам ключ.
cause-variable-not-set = Переменная { $variable } с ключом не задана. Задайте её и перезапустите Plenum.
cause-secret-for-other-origin = Сохранённые ключ и заголовки отправляются только на { $url }. Введите их заново для нового адреса.
cause-secret-missing = Для «{ $name }» не сохранён ключ или значение заголовка. Измените подключение и введите его заново.
cause-keyring-unavailable = Связка ключей заблокирована или не отвечает ({ $detail }). Разблокируйте её и повторите.
cause-secret-left-behind = Подключение убрано, но его ключ удалить не удалось ({ $detail }). Удалите его вручную.

## Servers

cause-key-refused = { $url } отклонил ключ. Проверьте, что он скопирован целиком и ещё действует.
cause-key-needed = Для { $url } нужен ключ
cause-forbidden = { $url } запретил доступ: { $message }. Проверьте ключ и его права.
cause-refused = По адресу { $url } никто не отвечает. Запустите сервер или исправьте адрес.
cause-unknown-host = Узел { $url } не найден. Проверьте адрес и сеть.
cause-unreachable = { $url } недоступен: { $detail }. Проверьте адрес и сеть.
cause-proxy-failed = { $url } недоступен через прокси { $proxy }: { $detail }. Проверьте прокси или подключитесь напрямую.
cause-timed-out = { $url } не ответил за { $seconds } с. Проверьте, работает ли сервер.
cause-untrusted-certificate = Сертификат { $url } не доверенный. Доверяйте ему, только если узнаёте отпечаток SHA-256: { $fingerprint }
cause-certificate-changed = Сертификат { $url } не совпадает с закреплённым. Доверяйте новому, только если ждали замены: { $fingerprint }
cause-redirected = { $url } перенаправляет на { $target }; переход не выполнен. Если вы доверяете этому адресу, подключитесь к нему.
cause-not-recognised = { $url } отвечает, но не как известный Plenum сервер моделей. Проверьте адрес и тип.
cause-busy = { $url } занят и просит повторить через { $seconds } с: { $message }
cause-server-error = { $url } вернул ошибку (HTTP { $status }): { $message }
cause-too-large = { $url } прислал больше предела в { $limit_mb } МБ
cause-unreadable = Не удалось разобрать ответ от { $url }. Проверьте тип подключения.

## Answers

cause-empty-answer = Модель дала пустой ответ. Повторите или увеличьте предел длины.
cause-stream-cut = Ответ оборвался
cause-stream-stalled = Конца ответа не было { $seconds } с, ожидание прекращено
cause-answer-too-large = Ответ обрезан: он превысил { $limit_megabytes } МБ или { $limit_parts } частей
cause-ended = Plenum завершился раньше, чем это было закончено
cause-length-limit = Ответ достиг предела длины
cause-filtered = Ответ прерван фильтром провайдера
cause-setting-dropped = Параметр { $setting } не отправлен: эта модель его здесь не принимает
cause-setting-adapted = Параметр { $setting } отправлен в форме, которую принимает эта модель
cause-prompt-cut = Токенов в запросе: около { $prompt_tokens }, а модель читает только { $read_tokens }. Сократите его или увеличьте окно контекста.
cause-queued = Ждёт очереди
cause-server = Ждёт сервер
cause-loading = Загрузка модели
cause-retry = Занят; повтор через { $seconds } с

## Commands

cause-no-such-connection = Подключения «{ $name }» нет. Добавьте его или исправьте имя.
cause-model-needed = Чат-моделей у «{ $name }»: { $count }. Укажите нужную как { $name }/МОДЕЛЬ.
cause-bad-name = В названии должно быть от 1 до { $limit } символов, без управляющих. В названии подключения нельзя использовать «/».
cause-name-taken = Название «{ $name }» занято или зарезервировано. Выберите другое.
cause-empty-prompt = Запрос пуст. Напишите вопрос.
cause-text-too-large = Текст больше { $limit_megabytes } МБ. Сократите его.
cause-column-count = В сравнении может быть от { $minimum } до { $maximum } агентов
cause-still-running = Ответ ещё пишется. Дождитесь его или остановите.
cause-no-best-answer = Ни один ответ на последний вопрос не отмечен лучшим. Сначала отметьте один.
cause-not-found = Ничего с идентификатором { $id } нет. Возможно, это удалили.
cause-bad-price = Цена — это число долларов, не меньше нуля
cause-bad-request = Неверный запрос: { $detail }
cause-not-allowed = Роль этого клиента этого не позволяет
cause-too-busy = Plenum уже выполняет предельное число таких задач: { $limit }. Повторите, когда часть завершится.
cause-call-cycle = { $agent } в итоге вызвал бы сам себя
cause-call-too-deep = Глубина вызовов между агентами — не больше { $limit }

## Storage

cause-newer-data = Файл { $path } записан более новым Plenum (формат { $found }; этот читает до { $supported }). Он не изменён. Обновите Plenum.
cause-damaged-data = Файл { $path } повреждён ({ $detail }). Он не изменён. Замените его резервной копией или уберите, чтобы начать заново.
cause-folder-unusable = Папку данных { $path } нельзя использовать ({ $detail }). Разрешите запись или укажите другую в PLENUM_HOME.
cause-read-only-data = Папка данных { $path } доступна только для чтения ({ $detail }). Проверьте место на диске и права на папку.
cause-storage-failed = Не удалось прочитать или записать { $path } ({ $detail }). Проверьте место на диске и права на файл.

## Built-in models

cause-model-not-downloaded = Модель { $name } не скачана. Сначала скачайте её.
cause-model-unknown = Модель «{ $name }» не найдена. Укажите предложенную модель, OWNER/REPO на хабе, папку или файл GGUF.
cause-model-denied = Хаб отказал в доступе к { $name }. Проверьте имя. Для закрытой модели нужен токен в HF_TOKEN.
cause-model-busy = Модель { $name } скачивается. Отмените загрузку или дождитесь её.
cause-model-unsupported = Plenum не может запустить { $name }: { $detail }. Выберите чат-модель Llama или Qwen в safetensors или одном файле GGUF.
cause-model-unreadable = Не удаётся прочитать модель { $name } ({ $detail }). Проверьте её файлы или удалите и скачайте заново.
cause-model-checksum-wrong = Файл { $file } пришёл повреждённым: контрольная сумма не совпадает. Он удалён, попробуйте снова.
cause-model-too-large = Для { $name } нужно { $needed_mb } МБ памяти, а доступно { $available_mb } МБ. Выберите модель поменьше или освободите память.
cause-model-disk-full = На диске с { $path } мало места: модели нужно { $needed_mb } МБ. Освободите место.
cause-model-folder-unusable = Папка моделей { $path } недоступна ({ $detail }). Проверьте права доступа.
cause-model-context-full = Токенов в разговоре около { $prompt_tokens }, а модель читает только { $context_tokens }. Сократите его или начните новый.
cause-model-failed = Модель { $name } не смогла ответить: { $detail }
cause-not-comparison = Это чат, а не сравнение. Продолжите его как чат или начните сравнение с одного из ответов.
cause-not-chat = Это сравнение, а не чат. Продолжите его как сравнение.
cause-host-refused = Этот шлюз Plenum не отвечает на имя { $host }. Запустите его с --allow-host { $host } или укажите его IP-адрес.
